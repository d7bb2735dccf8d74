#include "vnet/use/evaluate/held_out.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {
namespace {

// Of a test share that was drawn with no regard to the weights that training started from.
void warn_about_inherited_rows(const Rows& rows, const SplitRule& rule, Notes& notes) {
  if (!rule.inherited || rule.bars_inherited || rule.duplicates != Duplicates::together) return;
  bool found = false;
  rows.for_each_chunk([&](const Chunk& chunk) {
    found = found || std::ranges::any_of(chunk.rows, [&](std::uint32_t row) {
              return rule.inherited->rows.contains(chunk.data->facts[row].fingerprint);
            });
  });
  if (found)
    notes.warn(
        {Topic::held_out_rows},
        "the model started from one that has trained on some of the test rows, so their scores are "
        "too good; pass --data with rows that neither has seen");
}

}  // namespace

DataSpec data_spec_for(const ModelData& model, const DataSpec& reading) {
  DataSpec data = model.spec.data;
  data.dialect = reading.dialect;
  data.cells = with_overrides(data.cells, reading.cells);
  return data;
}

Rows read_held_out(const HeldOut& rows, const ModelData& model, std::size_t threads, Notes& notes,
                   Segments* segments) {
  const DataSpec data = data_spec_for(model, rows.reading);
  if (rows.is_test_share && data.test.share == 0) {
    throw Error(Failure::usage,
                "data.test is a share of the training file, but the model was trained without one",
                "train it again with this config, or pass --data");
  }

  if (rows.is_test_share && !model.provenance)
    throw Error(Failure::usage,
                "the model does not record which rows of its training file were test rows",
                "pass --data with rows that it has not seen, or train it again");
  const auto make_step = [&]() -> BlockStep {
    if (segments != nullptr) segments->clear();
    // The model's own rule, whatever the config says now, so that no row that it trained on is
    // scored.
    std::optional<Router> router;
    if (rows.is_test_share) router.emplace(model.provenance.value().rule, data);
    return [segments, router](const Table& table, Dataset& block) mutable {
      if (segments != nullptr) segments->collect(table);
      return router ? router->parts_of(table, block.truth, block.facts)
                    : std::vector(table.rows, part::test);
    };
  };
  const ScoringReader::Wanted wanted{
      .targets = true,
      .split_column = rows.is_test_share,
      .segments = segments != nullptr ? segments->names() : std::vector<std::string>()};
  Rows scored = read_rows(rows.source, model.preprocessing, data,
                          {.wanted = wanted, .threads = threads, .make_step = make_step}, notes);
  if (!rows.is_test_share) return scored;

  if (!scored)
    throw Error(
        Failure::file,
        rows.source.file.string() + " has none of the rows that the model holds out for testing",
        "train it again on this file, or pass --data to score every row");
  if (model.provenance) warn_about_inherited_rows(scored, model.provenance->rule, notes);
  return scored;
}

}  // namespace vnet
