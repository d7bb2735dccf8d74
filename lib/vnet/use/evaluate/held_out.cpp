#include "vnet/use/evaluate/held_out.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

DataSpec data_spec_for(const ModelData& model, const DataSpec& reading) {
  DataSpec data = model.spec.data;
  data.dialect = reading.dialect;
  data.cells = with_overrides(data.cells, reading.cells);
  return data;
}

OverlapCheck overlap_check_for(const HeldOut& rows, const ModelData& model) {
  return {model.provenance,
          data_spec_for(model, rows.reading),
          {.is_own_file = rows.is_test_share(),
           .counts_validation = model.spec.fits_threshold() || rows.scores_intervals}};
}

CheckedRows read_held_out(const HeldOut& rows, const ModelData& model, std::size_t threads,
                          Notes& notes, Segments* segments) {
  const DataSpec data = data_spec_for(model, rows.reading);
  if (rows.is_test_share() && !data.test.is_share()) {
    throw Error(Failure::usage,
                "data.test is a share of the training file, but the model was trained without one",
                "train it again with this config, or pass --data");
  }

  if (rows.is_test_share() && !model.provenance)
    throw Error(Failure::usage,
                "the model does not record which rows of its training file were test rows",
                "pass --data with rows that it has not seen, or train it again");
  const auto make_step = [segments]() -> BlockStep {
    if (segments == nullptr) return {};
    segments->clear();
    return [segments](const Table& table, Dataset&) {
      segments->collect(table);
      return std::vector<std::size_t>();
    };
  };
  const ScoringReader::Wanted wanted{
      .targets = true,
      .split_column = rows.is_test_share(),
      .segments = segments != nullptr ? segments->names() : std::vector<std::string>()};
  CheckedRows scored =
      read_checked_rows(rows.source, model.preprocessing, data, overlap_check_for(rows, model),
                        {.wanted = wanted, .threads = threads, .make_step = make_step}, notes);
  if (rows.is_test_share() && !scored.rows)
    throw Error(
        Failure::file,
        rows.source.file.string() + " has none of the rows that the model holds out for testing",
        "train it again on this file, or pass --data to score every row");
  if (rows.kind != HeldOut::Kind::given)
    scored.rows = scored.held_out(
        "data.test",
        "pass --data with rows that it has not seen, or train it again with this config", notes);
  return scored;
}

}  // namespace vnet
