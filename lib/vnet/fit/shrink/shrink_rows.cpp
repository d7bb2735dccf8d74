#include "vnet/fit/shrink/shrink_rows.hpp"

#include "vnet/data/features/marks.hpp"
#include "vnet/data/features/scoring_reader.hpp"

namespace vnet {
namespace {

// Of a file that is mostly new to the teacher, one row in so many is held out.
constexpr std::uint64_t held_out_period = 5;

ValueRows value_rows_of(const Table& table, const RowList& rows, const Encoder& encoder) {
  const std::vector<Feature>& features = encoder.preprocessing().features;
  ValueRows all = ValueRows::from_shape({rows.size(), features.size()});
  if (table.pixels) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::copy_n(&(*table.pixels)(rows[i], 0), features.size(), &all(i, 0));
    return all;
  }
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t j = 0; j < features.size(); ++j) {
    const std::vector<double> values = encoder.values_of(j, *columns[j], rows);
    for (std::size_t i = 0; i < rows.size(); ++i)
      all(i, j) = pack_mark({values[i], features[j].flag_of(columns[j]->mark(rows[i]))});
  }
  return all;
}

RowList rows_to_hold_out(const Table& table, Dataset& all, OverlapCheck overlap) {
  overlap.add(table, all);
  const std::vector<bool> is_new = overlap.new_rows();
  RowList rows = all_rows(table.rows);
  std::erase_if(rows, [&](std::uint32_t row) { return !has_targets(all.truth, row); });
  const std::size_t with_targets = rows.size();
  std::erase_if(rows, [&](std::uint32_t row) { return !is_new[row]; });
  // The fingerprint chooses, so that copies of a row stay together.
  if (2 * rows.size() > with_targets)
    std::erase_if(
        rows, [&](std::uint32_t row) { return all.facts[row].fingerprint % held_out_period != 0; });
  return rows.size() < fewest_new_rows ? RowList() : rows;
}

}  // namespace

Array encode_values(const ValueRows& values, std::size_t first, std::size_t count,
                    const Encoder& encoder) {
  Array inputs = Array::from_shape({count, encoder.preprocessing().width()});
  for (std::size_t i = 0; i < count; ++i)
    encoder.encode_row({&values(first + i, 0), values.shape(1)}, {},
                       {&inputs(i, 0), inputs.shape(1)});
  return inputs;
}

Rows ShrinkRows::held_out_for(const ModelData& model) const {
  const auto data = std::make_shared<Dataset>(held_out_targets);
  data->inputs = encode_values(held_out, 0, held_out.shape(0), Encoder(model.preprocessing));
  data->targets = encode_targets_of(*data, model.preprocessing);
  data->has_class_indices = model.targets().has_labels();
  return {data, all_rows(data->rows())};
}

ShrinkRows read_for_shrinking(const HeldOut& file, const ModelData& teacher, bool holds_out,
                              std::size_t threads, Notes& notes) {
  const Preprocessing& preprocessing = teacher.preprocessing;
  const Encoder encoder(preprocessing);
  const DataSpec data = data_spec_for(teacher, file.reading);
  ScoringReader reader(file.source, encoder, data, {.any_targets = holds_out && teacher.provenance},
                       notes);
  const Table table = reader.read_all(threads, notes);
  encoder.find_unusual(table).report(table.source, preprocessing, notes);

  Dataset all;
  RowList held_out;
  if (!table.with_role(Role::target).empty()) {
    all.truth = read_truth(table, teacher.targets(), preprocessing.case_sensitive);
    all.facts = facts_of(table, preprocessing.case_sensitive, threads);
    held_out = rows_to_hold_out(table, all, overlap_check_for(file, teacher));
  }
  const RowList distilled = without(all_rows(table.rows), held_out);
  if (distilled.empty()) throw no_rows(table.source);
  ShrinkRows rows{value_rows_of(table, distilled, encoder),
                  value_rows_of(table, held_out, encoder)};
  rows.held_out_targets.truth = Truth::from_shape({held_out.size(), all.truth.shape(1)});
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    std::ranges::copy(row_of(all.truth, held_out[i]), &rows.held_out_targets.truth(i, 0));
    rows.held_out_targets.facts.push_back(all.facts[held_out[i]]);
  }
  return rows;
}

}  // namespace vnet
