#include "vnet/fit/shrink/shrink_rows.hpp"

#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet {
namespace {

// Of a file that is mostly new to the model, one row in so many is held out.
constexpr std::uint64_t held_out_period = 5;

bool has_target_columns(const Heading& heading, const ModelData& model) {
  if (!heading.is_named) return heading.names.size() == model.preprocessing.file_columns;
  const ColumnNames names(heading);
  return std::ranges::all_of(model.targets().columns, [&](const Target& target) {
    return names.named(target.name).has_value();
  });
}

}  // namespace

Rows held_out_from_shrinking(const HeldOut& file, const ModelData& model, std::size_t threads) {
  Notes told_already;
  const CheckedRows all = read_held_out(file, model, threads, told_already);
  Rows rows = all.novelty.only_new(all.rows);
  // By the fingerprint, so that copies of a row stay together.
  if (2 * rows.size() > all.rows.size())
    rows = rows_where(
        rows, [](const RowFacts& facts) { return facts.fingerprint % held_out_period == 0; });
  return rows.size() < fewest_new_rows ? Rows() : rows;
}

ShrinkRows read_for_shrinking(const Source& source, const DataSpec& reading, const ModelData& model,
                              std::size_t threads, Notes& notes) {
  const Encoder encoder(model.preprocessing);
  const DataSpec data = data_spec_for(model, reading);
  ScoringReader reader(source, encoder, data, {}, notes);
  const Table table = reader.read_all(threads, notes);
  reader.encoder().find_unusual(table).report(table.source, model.preprocessing, notes);
  const Rows held_out = model.provenance && has_target_columns(reader.heading(), model)
                            ? held_out_from_shrinking({source, reading}, model, threads)
                            : Rows();
  std::vector<bool> is_held_out(table.rows);
  held_out.for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows) is_held_out.at(chunk.data->facts[row].number) = true;
  });
  RowList learning = all_rows(table.rows);
  std::erase_if(learning, [&](std::uint32_t row) { return is_held_out[row]; });
  if (learning.empty()) throw no_rows(table.source);
  return {value_rows_of(table, learning, reader.encoder()), held_out};
}

ValueRows read_all_for_shrinking(const Source& source, const ModelData& model, std::size_t threads,
                                 Notes& notes) {
  const Encoder encoder(model.preprocessing);
  ScoringReader reader(source, encoder, model.spec.data, {}, notes);
  const Table table = reader.read_all(threads, notes);
  return value_rows_of(table, all_rows(table.rows), reader.encoder());
}

}  // namespace vnet
