#include "vnet/data/dataset/row_facts.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "vnet/core/digest.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/table/dictionary.hpp"

namespace vnet {
namespace {

// A number is rounded to a float, as a file of another format may have stored it.
std::uint64_t hash_number(double value) {
  return std::isnan(value)
             ? 0
             : std::uint64_t{std::bit_cast<std::uint32_t>(static_cast<float>(value) + 0.0F)} + 1;
}

std::vector<std::uint64_t> column_factors(std::size_t count) {
  std::vector<std::uint64_t> factors(count);
  for (std::size_t i = 0; i < count; ++i) factors[i] = derive_seed(0, SeedUse::split, i) | 1;
  return factors;
}

void add_pixels(const Pixels& pixels, std::span<RowFacts> rows, std::size_t threads) {
  const std::vector<std::uint64_t> factors = column_factors(pixels.shape(1));
  std::array<std::uint64_t, 256> by_byte{};
  for (std::size_t i = 0; i < by_byte.size(); ++i) by_byte[i] = hash_number(static_cast<double>(i));
  parallel_for(
      threads_for_cells(threads, pixels.size()), pixels.shape(0),
      [&](std::size_t row, std::size_t) {
        rows[row].fingerprint = std::transform_reduce(
            factors.begin(), factors.end(), &pixels(row, 0), std::uint64_t{0}, std::plus{},
            [&](std::uint64_t factor, std::uint8_t byte) { return factor * by_byte[byte]; });
      });
}

void add_columns(const Table& table, bool case_sensitive, std::span<RowFacts> rows,
                 std::size_t threads) {
  constexpr std::size_t rows_at_once = 2'048;
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  const std::vector<std::uint64_t> factors = column_factors(columns.size());
  std::vector<std::vector<std::uint64_t>> by_text(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i]->holds_texts()) by_text[i] = hash_texts(*columns[i], case_sensitive);
  }
  parallel_for(threads_for_cells(threads, rows.size() * columns.size()),
               (rows.size() + rows_at_once - 1) / rows_at_once,
               [&](std::size_t index, std::size_t) {
                 const std::size_t end = std::min(rows.size(), (index + 1) * rows_at_once);
                 for (std::size_t i = 0; i < columns.size(); ++i) {
                   const Column& column = *columns[i];
                   for (std::size_t row = index * rows_at_once; row < end; ++row)
                     rows[row].fingerprint +=
                         factors[i] * (by_text[i].empty() ? hash_number(column.value(row))
                                                          : by_text[i][column.cells[row].index()]);
                 }
               });
}

}  // namespace

std::vector<std::uint64_t> hash_texts(const Column& column, bool case_sensitive) {
  const Dictionary& texts = column.cells.texts();
  std::vector<std::uint64_t> hashes(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (!std::isnan(column.text_values[i]))
      hashes[i] = Digest().add(category_key(texts[i], case_sensitive)).value();
  }
  return hashes;
}

std::vector<RowFacts> facts_of(const Table& table, bool case_sensitive, std::size_t threads) {
  std::vector<RowFacts> rows(table.rows);
  if (table.pixels) add_pixels(*table.pixels, rows, threads);
  add_columns(table, case_sensitive, rows, threads);
  for (RowFacts& row : rows)
    row.fingerprint = derive_seed(0, SeedUse::split, row.fingerprint) >> (64 - fingerprint_bits);
  for (const Column* weights : table.with_role(Role::weight)) {
    // Only training rows must have a weight.
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row].weight = weights->value(row) >= 0 ? static_cast<float>(weights->value(row)) : 1;
  }
  number_rows(rows, 0);
  return rows;
}

void number_rows(std::span<RowFacts> rows, std::size_t first) {
  for (RowFacts& row : rows) {
    row.number = static_cast<std::uint32_t>(first++);
    row.cluster = derive_seed(0, SeedUse::sample, row.number) % cluster_count;
  }
}

}  // namespace vnet
