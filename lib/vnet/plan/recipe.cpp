#include "vnet/plan/recipe.hpp"

#include <nlohmann/json.hpp>

#include <bit>

#include "vnet/objective/choice.hpp"
#include "vnet/table/categories.hpp"

// docs/recipe.md states these rules, and what each part is worth.
namespace vnet {
namespace {

// Fewer rows than this cannot spare folds, nor fill bins.
constexpr std::size_t fewest_rows_for_folds = 50;

// The first dense layer grows with the embedding, so many numbers get a narrower one.
constexpr std::size_t most_number_outputs = 400;

// Whether `data.split` leaves enough groups or times for folds, after the shares have taken theirs.
bool can_be_folded(const Table& table, bool case_sensitive) {
  constexpr std::size_t fewest_units = 20;
  const std::vector<const Column*> columns = table.with_role(Role::split);
  if (columns.empty()) return true;
  const Column& column = *columns.front();
  if (column.kind == ColumnKind::category)
    return count_categories(column, all_rows(table.rows), case_sensitive).size() >= fewest_units;
  return distinct_numbers(column, fewest_units).size() >= fewest_units;
}

// What the recipe does differently for each Task.
struct TaskRules {
  double (*bins)(double rows);
  double most_bins;
  int embedding_rate_factor;
  // Classes that are told from many numbers alone, as in signals and shapes, lie along mixtures of
  // them. There a function of each number by itself only fits noise.
  bool mixes_many_numbers;
  const char* stopping_metric;
};
constexpr std::array<TaskRules, task_names.names.size()> task_rules{{
    {[](double rows) { return std::sqrt(rows) / 2; }, 64, 1, true, "val_loss"},  // classification
    {[](double rows) { return rows / 8; }, 128, 2, false, "val_mae"},            // regression
}};

// All that the rules look at, apart from that.
struct Outline {
  std::size_t rows;
  std::size_t numbers = 0;
  std::size_t categories = 0;
  bool is_images;
  TaskRules task;

  Outline(const Table& table, const Objective& objective, std::size_t training_rows)
      : rows(training_rows),
        is_images(table.traits.holds_images),
        task(task_rules.at(static_cast<std::size_t>(objective.task()))) {
    for (const Column* column : table.with_role(Role::feature))
      ++(column->kind == ColumnKind::category ? categories : numbers);
  }

  [[nodiscard]] bool is_table() const { return !is_images && rows >= fewest_rows_for_folds; }

  [[nodiscard]] static std::size_t within(double value, double low, double high) {
    return static_cast<std::size_t>(std::clamp(value, low, high));
  }
  [[nodiscard]] double root() const { return std::sqrt(static_cast<double>(rows)); }
};

Json dense(std::size_t width, const char* init) {
  return {{"type", "DenseLayer"}, {"n_neurons", width}, {"init", init}};
}

bool is_mostly_zeros(const Table& table) {
  std::size_t cells = 0;
  std::size_t zeros = 0;
  for (const Column* column : table.with_role(Role::feature)) {
    for (std::size_t row = 0; row < table.rows; ++row) zeros += column->value(row) == 0 ? 1 : 0;
    cells += table.rows;
  }
  return 3 * zeros > 2 * cells;
}

void add_input_layers(Json& layers, const Table& table, const Outline& data) {
  // Sparse counts are no such mixtures.
  const bool mixes_numbers = data.task.mixes_many_numbers && data.categories == 0 &&
                             data.numbers >= 12 &&
                             (data.numbers > most_number_outputs || !is_mostly_zeros(table));
  if (!mixes_numbers) {
    layers.push_back(
        {{"type", "Embedding"},
         {"number_width",
          std::min<std::size_t>(4, most_number_outputs / std::max<std::size_t>(data.numbers, 1))},
         {"bins",
          Outline::within(data.task.bins(static_cast<double>(data.rows)), 8, data.task.most_bins)},
         {"rate_factor", data.task.embedding_rate_factor}});
  }
  layers.push_back({{"type", "Gain"}, {"rate_factor", 10}});
}

NetworkEnd default_end(const Spec& spec, const Objective& objective) {
  return objective.default_end(spec.loss_is_chosen ? std::optional(spec.training.loss.type)
                                                   : std::nullopt);
}

Json layers_for(const Table& table, const NetworkEnd& end, const Outline& data) {
  Json layers = Json::array();
  if (data.is_table()) add_input_layers(layers, table, data);
  const std::vector<std::size_t> widths =
      data.is_images ? std::vector<std::size_t>{512, 256}
                     : std::vector<std::size_t>(3, data.rows < 3'000 ? 128 : 192);
  for (const std::size_t width : widths) {
    layers.insert(layers.end(), {dense(width, "he"), "GELU"});
    if (data.rows >= fewest_rows_for_folds) layers.push_back({{"type", "Dropout"}, {"rate", 0.1}});
  }
  layers.push_back(dense(end.width.value(), "xavier"));
  if (end.link != Link::none) layers.push_back(end.link == Link::sigmoid ? "Sigmoid" : "Softmax");
  return layers;
}

// The parts that need rows which a network does not train on.
void add_held_out_parts(Json& recipe, const LossOptions& loss, const Outline& data) {
  Json& train = recipe["train"];
  // Members that train a little past their own best make the better ensemble.
  train["early_stopping"] = {
      {"metric", data.task.stopping_metric},
      {"patience", std::max<std::size_t>(train["epochs"].get<std::size_t>() / 5, 3)},
      {"tolerance", 0.02}};
  if (!loss.is_cross_entropy()) return;
  train["calibrate"] = true;
  recipe["loss"] = {{"label_smoothing", 0.1}};
}

}  // namespace

Config with_default_recipe(const Config& config, const Spec& spec, const Table& table,
                           const Objective& objective, std::size_t training_rows) {
  const Outline data(table, objective, training_rows);
  const NetworkEnd end = default_end(spec, objective);
  const std::size_t members =
      !data.is_table() || !can_be_folded(table, spec.data.cells.case_sensitive) ? 1
      : data.rows < 10'000                                                      ? 8
                                                                                : 5;
  Json recipe{{"layers", layers_for(table, end, data)},
              {"optimizer",
               {{"type", "AdamW"},
                {"learning_rate", data.is_images ? 0.002 : 0.004},
                {"beta_2", 0.99},
                {"schedule", {{"type", "cosine"}, {"warmup", 1}}}}},
              {"train",
               {{"epochs", Outline::within(6'000 / data.root(), 8, 100)},
                {"batch_size", std::bit_floor(Outline::within(1.7 * data.root(), 32, 512))},
                {"average", 5}}},
              {"ensemble", members}};
  if (data.is_table()) recipe["data"] = {{"scale", "soft"}};
  if (spec.data.validation || config.with_defaults(recipe).document()["ensemble"] > 1)
    add_held_out_parts(recipe, choose_loss(spec, end, objective), data);
  return config.with_defaults(recipe);
}

}  // namespace vnet
