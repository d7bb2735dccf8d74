#include "vnet/dataset/dataset.hpp"

#include <cstring>

#include "vnet/dataset/spool.hpp"

namespace vnet {
namespace {

// Calls `visit(the array's first value, its width)` for each part of a record.
template <class Data, class Visit>
void for_each_part(Data& data, const Visit& visit) {
  if (data.pixels) visit(data.pixels->data(), data.pixels->shape(1));
  visit(data.inputs.data(), data.inputs.shape(1));
  visit(data.targets.data(), data.targets.shape(1));
  visit(data.truth.data(), data.truth.shape(1));
  visit(data.weights.data(), data.weights.shape(1));
}

}  // namespace

Dataset Dataset::with_rows(std::size_t count) const {
  Dataset other;
  other.divisor = divisor;
  if (pixels) other.pixels = std::make_shared<Pixels>(Pixels::from_shape({count, width()}));
  other.inputs.resize({count, inputs.shape(1)});
  other.targets.resize({count, targets.shape(1)});
  other.truth.resize({count, truth.shape(1)});
  other.weights.resize({count, weights.shape(1)});
  return other;
}

std::size_t Dataset::record_bytes() const {
  std::size_t bytes = 0;
  for_each_part(*this,
                [&](const auto* values, std::size_t width) { bytes += width * sizeof(*values); });
  return bytes;
}

void Dataset::read_record(std::size_t row, std::byte* to) const {
  for_each_part(*this, [&](const auto* values, std::size_t width) {
    to = std::ranges::copy(std::as_bytes(std::span(values + row * width, width)), to).out;
  });
}

void Dataset::write_record(std::size_t row, const std::byte* from) {
  for_each_part(*this, [&](auto* values, std::size_t width) {
    const std::span bytes = std::as_writable_bytes(std::span(values + row * width, width));
    from = std::ranges::copy_n(from, std::ssize(bytes), bytes.data()).in;
  });
}

std::size_t Rows::size() const {
  std::size_t count = spool ? 0 : rows.size() + rows_elsewhere;
  for (const std::size_t chunk : spooled) count += spool->rows_of(chunk);
  return count;
}

std::vector<std::size_t> Rows::chunk_sizes() const {
  if (!spool) return {rows.size() + rows_elsewhere};
  std::vector<std::size_t> sizes;
  sizes.reserve(spooled.size());
  for (const std::size_t chunk : spooled) sizes.push_back(spool->rows_of(chunk));
  return sizes;
}

Chunk Rows::load(std::size_t chunk) const {
  if (!spool) return {data, rows};
  const auto loaded = std::make_shared<const Dataset>(spool->load(spooled[chunk], *data));
  return {loaded, all_rows(loaded->rows())};
}

void Rows::expect(std::size_t chunk) const {
  if (spool) spool->expect(spooled[chunk]);
}

Rows own_share(const Rows& samples, Ranks& ranks) {
  if (!samples) return {};
  const std::size_t count = ranks.owned_below(samples.rows.size());
  const auto data = std::make_shared<Dataset>(samples.data->with_rows(count));
  std::vector<std::byte> record(data->record_bytes());
  for (std::size_t i = 0; i < count; ++i) {
    samples.data->read_record(samples.rows[i * ranks.size() + ranks.rank()], record.data());
    data->write_record(i, record.data());
  }
  return {.data = data,
          .rows = all_rows(count),
          .ranks = &ranks,
          .rows_elsewhere = samples.rows.size() - count};
}

}  // namespace vnet
