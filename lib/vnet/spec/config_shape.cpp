#include "vnet/spec/config_shape.hpp"

#include <algorithm>

#include "vnet/core/limits.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {
namespace {

using namespace shape;  // NOLINT(google-build-using-namespace): this file is their vocabulary

std::vector<Field> operator+(std::vector<Field> a, const std::vector<Field>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Shape one_or_more(const Shape& item) { return item | list_of(item); }

Shape data_shape() {
  const Shape source =
      one_or_more(text()) |
      object({{"images", text(), "An IDX file of samples.", {}, "name the IDX images"},
              {"labels", text(), "An IDX file of labels.", {}, "name the IDX labels"}});
  const auto most = static_cast<double>(limits::columns);
  const Shape column = text() | whole(-most, most);
  const Shape markers = one_or_more(text() | number());
  return object({
      {"train", source, "CSV paths or patterns, or IDX images and labels."},
      {"validation", source | fraction(), "A source, or a share of the training file."},
      {"test", source | fraction(), "A source, or a share of the training file."},
      {"split",
       one_of({"random"}) | object({{"time", column, "Holds out the latest rows."},
                                    {"group", column, "Keeps each group together."},
                                    {"id", column, "Names each row, and decides its side."}}),
       "How shares and folds are drawn."},
      {"target", one_or_more(column), "The column or columns to predict."},
      {"task", one_of(task_names.all()), "Decided from the loss, layers and target if absent."},
      {"features", one_or_more(column), "The only columns to use."},
      {"ignore", one_or_more(column), "Columns to leave out."},
      {"categorical", one_or_more(column), "Columns to read as categories."},
      {"text", one_or_more(column), "Columns of free text."},
      {"statistics", flag() | list_of(one_or_more(column)),
       "Adds the target's mean for each category: true, or columns and pairs."},
      {"positive", text() | number() | flag(), "Of two classes, the one that metrics are about."},
      {"weight", column, "A column that weighs each training row."},
      {"scale", one_of(scale_names.all()) | above(0), "How numbers are scaled, or their divisor."},
      {"target_transform", one_of(transform_names.all()),
       "Fits the logarithm of the target, or of 1 plus the target."},
      {"target_range",
       object({{"min", number(), "The lowest prediction."},
               {"max", number(), "The highest prediction."}}),
       "What a regression's predictions are kept within."},
      {"missing", markers | map_of(markers), "Texts that mark a missing value."},
      {"date_format", text() | map_of(text()), "A strptime format, such as %d/%m/%Y."},
      {"case_sensitive", flag(), "Keeps categories apart that differ only in case."},
      {"format", one_of({"csv", "jsonl"}), "Of a text file whose name does not tell."},
      {"header", flag(), "Whether the first row names the columns."},
      {"header_rows", whole(1, 100), "Rows of the header; the first names the columns."},
      {"quotes", flag(), "False reads a quote as any other character."},
      {"pad_rows", flag(), "Fills a short row up with missing values."},
      {"separator", text(), "One character, tab or whitespace."},
      {"decimal", one_of({".", ","}), "The decimal mark."},
      {"skip_rows", whole(0), "Lines to skip above the table."},
      {"skip_footer", whole(0, 10'000), "Lines to skip below the table."},
      {"encoding", text(), "An iconv name, such as windows-1252 or utf-16."},
  });
}

Shape loss_shape() {
  const Field smoothing{"label_smoothing", fraction(), "Moves targets towards uniform."};
  return typed({
      {"", {smoothing}},
      {loss_names(LossKind::categorical_cross_entropy),
       {smoothing},
       "SparseCategoricalCrossEntropy"},
      {loss_names(LossKind::binary_cross_entropy), {smoothing}},
      {loss_names(LossKind::mean_squared_error), {}, "MSE"},
      {loss_names(LossKind::mean_absolute_error), {}, "MAE"},
      {loss_names(LossKind::huber), {{"delta", above(0), "Where the loss turns linear."}}},
      {loss_names(LossKind::quantile),
       {{"quantiles",
         one_or_more(number({.low = 0, .high = 1, .includes_low = false, .includes_high = false})),
         "The quantiles to predict.",
         {},
         "list them, such as [0.1, 0.5, 0.9]"}}},
      {loss_names(LossKind::poisson)},
      {loss_names(LossKind::tweedie),
       {{"power", number({.low = 1, .high = 2}),
         "The variance grows with the mean to this power."}}},
  });
}

Shape schedule_shape() {
  const Field warmup{"warmup", at_least(0), "Epochs over which the rate rises from zero."};
  const Field floor{"min_rate", at_least(0), "The lowest rate."};
  const Field factor{"factor", number({.low = 0, .high = 1, .includes_low = false}),
                     "What each cut multiplies the rate by."};
  return typed({
      {"", {warmup}},
      {schedule_names(ScheduleKind::constant), {warmup}},
      {schedule_names(ScheduleKind::cosine), {warmup, floor}},
      {schedule_names(ScheduleKind::step),
       {warmup, floor, factor, {"every", whole(1), "Epochs between cuts."}}},
      {schedule_names(ScheduleKind::exponential), {warmup, floor, factor}},
      {schedule_names(ScheduleKind::plateau),
       {warmup, floor, factor, {"patience", whole(0), "Epochs without a gain to let pass."}}},
  });
}

Shape optimizer_shape() {
  const std::vector<Field> common{
      {"learning_rate", at_least(0), "The rate before decay and schedule."},
      {"lr_decay", at_least(0), "Divides the rate by 1 + lr_decay * step."},
      {"weight_decay", at_least(0), "L2 penalty; decoupled in AdamW."},
      {"clip_norm", above(0), "The most that the norm of all gradients may be."},
      {"schedule", schedule_shape(), "How the rate changes over the run."}};
  const std::vector<Field> sgd{{"momentum", fraction(), "The share of the velocity that is kept."},
                               {"nesterov", flag(), "Looks one step ahead."}};
  const std::vector<Field> adam{{"beta_1", fraction(), "Decay of the gradient's mean."},
                                {"beta_2", fraction(), "Decay of its mean square."},
                                {"epsilon", at_least(1e-30), "Added to the denominator."}};
  return typed({{"", common + sgd + adam},
                {optimizer_names(OptimizerKind::sgd), common + sgd},
                {optimizer_names(OptimizerKind::adam), common + adam},
                {optimizer_names(OptimizerKind::adamw), common + adam}});
}

Shape train_shape() {
  const Shape stopping = object(
      {{"metric", text(), "What is watched; val_loss by default."},
       {"patience", whole(0), "Epochs without a gain before stopping."},
       {"min_delta", at_least(0), "The least change that is a gain."},
       {"tolerance", at_least(0), "Prefers a later epoch that is worse by at most this share."}});
  return object({
      {"epochs", whole(0, 1e9), "Passes over the training rows."},
      {"batch_size", whole(1) | one_of({"full"}), "Rows in a step."},
      {"shuffle", flag(), "Draws a new order every epoch."},
      {"early_stopping", stopping | flag(), "Stops when a metric stalls and keeps the best epoch."},
      {"average", at_least(0), "Keeps the weights' running average over this many epochs."},
      {"calibrate", flag(), "Fits the confidence of a classifier to held-out rows."},
      {"class_weight", one_of({"balanced"}) | map_of(at_least(0)), "Weighs rows by their class."},
      {"dtype", one_of(precision_names.all()), "The precision of matrix products in training."},
  });
}

Shape member_shape() {
  Shape train = train_shape();
  std::erase_if(train.fields, [](const Field& field) {
    return field.key == "calibrate" || field.key == "class_weight" || field.key == "dtype";
  });
  // The history of an ensemble is the mean of its members', so all watch one metric.
  std::erase_if(std::ranges::find(train.fields, "early_stopping", &Field::key)->shape.fields,
                [](const Field& field) { return field.key == "metric"; });
  return object({
      {"weight", number({.low = 1e-6, .high = 1e6}),
       "Its share of the mean, against the others'; 1 by default."},
      {"fold", whole(0, limits::members - 1),
       "The fold that judges it, and that it does not train on."},
      {"seed", seed(), "Tells its random numbers from other members'; its position by default."},
      {"layers", list_of(layer()), "In place of the config's layers."},
      {"loss", loss_shape(), "Overrides keys of the config's loss."},
      {"optimizer", optimizer_shape(), "Overrides keys of the config's optimizer."},
      {"train", train, "Overrides keys of the config's training loop."},
  });
}

Shape threshold_shape() {
  return number({.low = 0, .high = 1}) | text() |
         object({{"false_positive", above(0), "The cost of a false alarm.", {}, "give both costs"},
                 {"false_negative", above(0), "The cost of a miss.", {}, "give both costs"}});
}

Shape search_shape() {
  const Shape bound = number({.low = -1e15, .high = 1e15});
  return map_of(
      list_of(anything()) |
      object(
          {{"min", bound, "Whole values are drawn if both ends are whole.", {}, "give both ends"},
           {"max", bound, "It can be drawn too.", {}, "give both ends"},
           {"log", flag(), "Draws evenly on a logarithmic scale."}}));
}

}  // namespace

const Shape& config_shape() {
  static const Shape config = object({
      {"$schema", text(), "For editors; vnet ignores it."},
      {"seed", seed(), "Drives splits, shuffles, dropout and initial weights."},
      {"data", data_shape(), "Where the rows are and what they mean."},
      {"layers", list_of(layer()), "The network, from input to output."},
      {"loss", loss_shape(), "What training minimises."},
      {"optimizer", optimizer_shape(), "How weights are updated."},
      {"train", train_shape(), "The training loop."},
      {"ensemble", whole(1, limits::members), "How many networks are trained and averaged."},
      {"members", list_of(member_shape()),
       "Networks that differ, each with the keys that it overrides."},
      {"recipe", whole(1, 2) | one_of({"fast"}), "Which defaults a config without layers gets."},
      {"metrics", one_or_more(one_of(metric_names.all())), "What is reported."},
      {"threshold", threshold_shape(),
       "For two classes: a number, f1, precision>=X, recall>=X or the costs of mistakes."},
      {"init_from", text(), "A safetensors file of starting weights."},
      {"search", search_shape(), "What vnet tune varies: paths as in --set, with their values."},
      {"require", one_or_more(text()), "Gates, such as test_accuracy>=0.87."},
      {"output", text(), "Where the model goes."},
  });
  return config;
}

}  // namespace vnet
