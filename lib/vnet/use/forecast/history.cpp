#include "vnet/use/forecast/history.hpp"

#include <fmt/format.h>

#include "vnet/data/features/panel_rows.hpp"
#include "vnet/data/features/scoring_reader.hpp"

namespace vnet {
namespace {

// A new series needs codes for its keys. The network still takes them for unknown or rare ones.
void list_new_keys(Preprocessing& preprocessing, const Panel& panel, const Table& table) {
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (const SeriesKey& key : panel.keys) {
    Feature& feature = preprocessing.features[key.feature];
    if (!feature.is_categorical()) continue;
    const CategoryIndex known = index_of_codes(feature, preprocessing.case_sensitive);
    for (const Category& category : count_categories(*columns[key.feature], all_rows(table.rows),
                                                     preprocessing.case_sensitive)) {
      if (known.of(category.spelling) < 0) feature.rare.push_back(category.spelling);
    }
  }
}

}  // namespace

const Panel& panel_of(const ModelData& model, std::string_view asker) {
  if (const Panel* const panel = model.preprocessing.panel()) return *panel;
  const bool is_series = model.spec.data.split.by == SplitSpec::By::time;
  throw Error(
      Failure::usage,
      fmt::format("{} needs a model that holds the past of its series, and this one does not",
                  asker),
      is_series ? "train it again with this version of vnet, and with --horizon N"
                : "train a regression with --horizon N and --set data.split.time=COLUMN");
}

History take_in_history(ModelData model, const Source& source, const DataSpec& data,
                        std::size_t threads, Notes& notes) {
  Panel panel = panel_of(model, "--history");
  Preprocessing& preprocessing = model.preprocessing;
  const Table table = ScoringReader(source, Encoder(preprocessing), data, {.targets = true}, notes)
                          .read_all(threads, notes);
  Truth truth = read_truth(table, preprocessing.targets, preprocessing.case_sensitive);
  const RowList rows = rows_with_targets(table, truth, notes);
  list_new_keys(preprocessing, panel, table);
  const Encoder encoder(preprocessing);
  add_series(panel, table, rows, encoder);
  SeriesRows placed = place_rows(panel, table, truth, encoder);
  const auto is_newer = [&](std::uint32_t row) {
    return placed.series[row] < panel.series.size() &&
           panel.targets.front().summaries[placed.series[row]].ends_before(placed.steps[row]);
  };
  notes.notice(
      {Topic::settings},
      fmt::format("{}: took in {}, which the model had not reached", table.source,
                  counted(static_cast<std::size_t>(std::ranges::count_if(rows, is_newer)), "row")));
  for (std::size_t i = 0; i < panel.targets.size(); ++i) {
    panel.targets[i].summaries = replay(panel, i, placed, rows, {}, {}, threads);
    panel.targets[i].refresh();
  }
  preprocessing.set_panel(std::move(panel));
  return {std::move(model), std::move(placed), std::move(truth)};
}

}  // namespace vnet
