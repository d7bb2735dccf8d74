#include "vnet/use/evaluate/held_out.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/positional_split.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/dataset/stream_split.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/data/table/table.hpp"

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

Router router_by_position(const ModelData& model, const DataSpec& data, bool& is_unchanged) {
  const std::uint64_t seed = model.spec.seed.value_or(0);
  if (model.stream_times) return StreamSplit(data, seed, *model.stream_times).router();
  return [&model, &data, &is_unchanged, seed, is_first = true](const Table& table,
                                                               Dataset& rows) mutable {
    if (!std::exchange(is_first, false)) {
      throw Error(Failure::resources,
                  table.source + " does not fit in memory, where the model's test share was drawn",
                  "raise --memory-limit, or train the model again");
    }
    Notes already_told;
    const Split split = split_rows({table, rows.truth, model.objective(), data, seed},
                                   rows_with_targets(table, rows.truth, already_told));
    is_unchanged = were_fitted_to(model.preprocessing, table, split.train);
    std::vector<std::size_t> parts(table.rows, part::first_training);
    for (const std::uint32_t row : split.test) parts[row] = part::test;
    for (const std::uint32_t row : split.validation) parts[row] = part::validation;
    return parts;
  };
}

Rows read_held_out(const HeldOut& rows, const ModelData& model, std::size_t threads, Notes& notes,
                   Segments* segments) {
  const DataSpec data = data_spec_for(model, rows.reading);
  if (rows.is_test_share && data.test.share == 0) {
    throw Error(Failure::usage,
                "data.test is a share of the training file, but the model was trained without one",
                "train it again with this config, or pass --data");
  }

  bool is_unchanged = true;
  const auto make_router = [&]() -> Router {
    Router router = [](const Table& table, Dataset&) {
      return std::vector<std::size_t>(table.rows, part::test);
    };
    // The model's own rule, whatever the config says now, so that no row that it trained on is
    // scored.
    if (rows.is_test_share)
      router = model.provenance ? router_for(model.provenance->rule, data)
                                : router_by_position(model, data, is_unchanged);
    return segments != nullptr ? segments->collecting(std::move(router)) : router;
  };
  const ScoringReader::Wanted wanted{
      .targets = true,
      .split_column = rows.is_test_share,
      .segments = segments != nullptr ? segments->names() : std::vector<std::string>()};
  Rows scored =
      read_rows(rows.source, model.preprocessing, data,
                {.wanted = wanted, .threads = threads, .make_router = make_router}, notes);
  if (!rows.is_test_share) return scored;

  if (!scored)
    throw Error(
        Failure::file,
        rows.source.file.string() + " has none of the rows that the model holds out for testing",
        "train it again on this file, or pass --data to score every row");
  if (model.provenance) warn_about_inherited_rows(scored, model.provenance->rule, notes);
  if (!is_unchanged)
    notes.finding(
        "the model holds out rows by their positions, and the file seems to have changed since, so "
        "the test rows may include some that it trained on; train it again, without init_from, to "
        "hold rows out by their values");
  return scored;
}

}  // namespace vnet
