#include "vnet/fit/recipe/table_outline.hpp"

#include <nlohmann/json.hpp>

#include "vnet/data/features/fit_trends.hpp"
#include "vnet/model/objective/choice.hpp"
#include "vnet/model/objective/last_layers.hpp"

namespace vnet {

namespace {

constexpr std::size_t most_number_outputs = 400;

bool has_many_groups_or_times(const Table& table, bool case_sensitive) {
  constexpr std::size_t fewest_units = 20;
  const std::vector<const Column*> columns = table.with_role(Role::split);
  if (columns.empty()) return true;
  const Column& column = *columns.front();
  if (column.holds_texts())
    return count_categories(column, all_rows(table.rows), case_sensitive).size() >= fewest_units;
  return distinct_numbers(column, fewest_units).size() >= fewest_units;
}

struct TaskRules {
  double (*bins)(double rows);
  double most_bins;
  int embedding_rate_factor;
  bool mixes_many_numbers;
  const char* stopping_metric;
  std::size_t epochs_for_few_rows;
};

constexpr std::array<TaskRules, task_names.names.size()> task_rules{{
    {[](double rows) { return std::min(std::sqrt(rows), rows / 32); }, 128, 1, true, "val_loss",
     20},                                                                  // classification
    {[](double rows) { return rows / 8; }, 128, 2, false, "val_mae", 40},  // regression
    {[](double) { return 0.0; }, 8, 1, false, "val_loss", 100},            // reconstruction
}};

bool is_mostly_zeros(const Table& table) {
  std::size_t cells = 0;
  std::size_t zeros = 0;
  for (const Column* column : table.with_role(Role::feature)) {
    for (std::size_t row = 0; row < table.rows; ++row) zeros += column->value(row) == 0 ? 1 : 0;
    cells += table.rows;
  }
  return 3 * zeros > 2 * cells;
}

}  // namespace

TableOutline::TableOutline(const Table& table, const Targets& targets, const Spec& spec,
                           std::size_t training_rows)
    : rows(training_rows),
      is_images(table.traits.holds_images),
      reconstructs(targets.reconstructs),
      has_many_units(has_many_groups_or_times(table, spec.data.cells.case_sensitive)),
      fits_in_memory(!table.subsample),
      is_monotone(!spec.data.monotone.empty()),
      end(default_end(targets, spec)),
      loss(choose_loss(spec, end, targets)),
      has_trends(can_have_trends(targets) && is_table() && spec.members.empty()) {
  for (const Column* column : table.with_role(Role::feature)) {
    if (column->part) {
      ++(column->part.is_tag() ? tags : elements);
    } else {
      ++(column->holds_texts() ? categories : numbers);
      if (column->feature_kind() == ColumnKind::category) levels += column->cells.texts().size();
      if (column->may_be_codes) levels += distinct_numbers(*column, 1'000).size();
    }
  }
  has_trends = has_trends && !has_only_lists();
  const TaskRules& task = task_rules.at(static_cast<std::size_t>(targets.task()));
  // Sparse counts are no such mixtures.
  mixes_numbers = task.mixes_many_numbers && categories == 0 && numbers >= 12 &&
                  (numbers > most_number_outputs || !is_mostly_zeros(table));
  bins = within(task.bins(static_cast<double>(rows)), 8, task.most_bins);
  epochs_for_few_rows = task.epochs_for_few_rows;
  embedding_rate_factor = task.embedding_rate_factor;
  if (!loss.has_log_link() && loss.type != LossKind::quantile)
    stopping_metric = task.stopping_metric;
}

std::size_t TableOutline::number_width(std::size_t most) const {
  return std::min(most, most_number_outputs / std::max<std::size_t>(numbers, 1));
}

Json dense_layer(std::size_t width, const char* init) {
  return {{"type", "DenseLayer"}, {"n_neurons", width}, {"init", init}};
}

void add_output_layers(Json& layers, const NetworkEnd& end) {
  layers.push_back(dense_layer(end.width.value(), "xavier"));
  if (end.link != Link::none) layers.push_back(end.link == Link::sigmoid ? "Sigmoid" : "Softmax");
}

}  // namespace vnet
