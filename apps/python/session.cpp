#include "session.hpp"

#include "vnet/core/random.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/internals.hpp"

namespace vnet::python {
namespace {

Source source_of(const DataColumns& columns) { return {.file = {}, .columns = &columns}; }

Dataset copy_of(const Dataset& data, const RowList& rows) {
  Dataset copy = data.with_rows(rows.size());
  std::vector<std::byte> record(data.record_bytes());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    data.read_record(rows[i], record.data());
    copy.write_record(i, record.data());
  }
  return copy;
}

}  // namespace

Rows sample_for_importances(const Trained& trained) {
  constexpr std::size_t most_rows = 500;
  const PreparedRows& all = trained.prepared->rows;
  auto [data, rows] = (all.validation ? all.validation : all.train)->sample();
  if (rows.size() > most_rows) {
    Random(derive_seed(trained.spec.training.seed, SeedUse::importance, 1)).shuffle(rows);
    rows.resize(most_rows);
  }
  return {std::make_shared<Dataset>(copy_of(*data, rows)), all_rows(rows.size())};
}

Rectangle out_of_fold_of(const Trained& trained) {
  const std::size_t width = trained.model.data().targets().width();
  Rectangle all{width, std::vector(trained.prepared->file_rows * width, std::nan(""))};
  if (!trained.out_of_fold) return all;
  for (const auto& [number, prediction] : trained.out_of_fold->rows())
    std::ranges::copy(prediction, &all.values[number * width]);
  return all;
}

Rectangle Session::predict(const DataColumns& columns, Caller& caller,
                           std::optional<double> level) {
  const ModelData& model = model_.data();
  const std::vector<double> band_factors =
      level ? conformal_quantiles(model, *level) : std::vector<double>();
  Rectangle result{model.targets().width() + 1 + 2 * band_factors.size()};
  std::vector<double>& values = result.values;
  const auto take = [&](const Inference::Answers& answers) {
    for (std::size_t row = 0; row < answers.predictions.shape(0); ++row) {
      std::ranges::copy(answers.of(row), std::back_inserter(values));
      const std::optional<std::size_t> decided =
          decide(model.targets(), answers.of(row), model.threshold);
      values.push_back(decided ? static_cast<double>(*decided) : -1);
      for (const auto& [low, high] :
           std::span(answers.intervals).subspan(row * band_factors.size(), band_factors.size()))
        values.insert(values.end(), {low, high});
    }
  };
  inference_.answer_all(source_of(columns), {band_factors}, take, caller.notes,
                        caller.device.threads);
  return result;
}

Rectangle Session::derivatives(const DataColumns& columns, Caller& caller,
                               const std::optional<std::string>& output) {
  const ModelData& model = model_.data();
  const std::vector<std::size_t> outputs = differentiated_outputs(model.targets(), output);
  Rectangle result{outputs.size() * differentiable_features(model.preprocessing).size()};
  const auto take = [&](const Inference::Answers& answers) {
    for (std::size_t row = 0; row < answers.predictions.shape(0); ++row) {
      for (const Predictions& of_output : answers.derivatives)
        std::copy_n(&of_output(row, 0), of_output.shape(1), std::back_inserter(result.values));
    }
  };
  inference_.answer_all(source_of(columns), {.differentiated = outputs}, take, caller.notes,
                        caller.device.threads);
  return result;
}

Rectangle Session::hidden(const DataColumns& columns, Caller& caller) {
  Rectangle result{hidden_width(model_.data())};
  const auto take = [&](const Inference::Answers& answers) {
    result.values.insert(result.values.end(), answers.hidden.begin(), answers.hidden.end());
  };
  inference_.answer_all(source_of(columns), {.hidden = true}, take, caller.notes,
                        caller.device.threads);
  return result;
}

Rectangle Session::explain(const DataColumns& columns, const ExplainOptions& options,
                           const DataColumns* background, Caller& caller) {
  const ModelData& model = model_.data();
  ExplainerPool pool(inference_,
                     background != nullptr ? std::optional(source_of(*background)) : std::nullopt,
                     model.spec.data, options, caller.notes, caller.device.threads);
  ScoringReader reader(source_of(columns), inference_.encoder(), model.spec.data, {}, caller.notes);
  const Table table = reader.read_all(caller.device.usable_threads(), caller.notes);
  reader.encoder().find_unusual(table).report(table.source, model.preprocessing, caller.notes);
  Rectangle result{3 + model.preprocessing.features.size()};
  pool.explain(subjects_of(table, reader.encoder()),
               [&](std::size_t first, std::span<const Explanation> explanations) {
                 for (const Explanation& one : explanations) {
                   result.values.insert(result.values.end(),
                                        {static_cast<double>(one.index), one.base, one.output});
                   result.values.insert(result.values.end(), one.effects.begin(),
                                        one.effects.end());
                 }
                 caller.progress(
                     {"explaining", static_cast<double>(first) / static_cast<double>(table.rows)});
               });
  return result;
}

}  // namespace vnet::python
