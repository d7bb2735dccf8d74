#include "vnet/predict/importance.hpp"

#include "vnet/core/random.hpp"
#include "vnet/metrics/registry.hpp"

namespace vnet {
namespace {

// Every column costs a pass over the rows, so a wide model gets fewer: about a second in all.
std::size_t affordable_rows(std::size_t columns, std::size_t parameters) {
  constexpr std::size_t multiply_adds = 40'000'000'000;
  return std::clamp<std::size_t>(multiply_adds / columns / (parameters + 1), 100, 5'000);
}

std::shared_ptr<Dataset> copy_rows(const Dataset& data, const RowList& rows) {
  auto copy = std::make_shared<Dataset>();
  copy->inputs.resize({rows.size(), data.width()});
  copy->truth.resize({rows.size(), data.truth.shape(1)});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < data.width(); ++j) {
      copy->inputs(i, j) = data.pixels
                               ? static_cast<float>((*data.pixels)(rows[i], j)) / data.divisor
                               : data.inputs(rows[i], j);
    }
    std::copy_n(&data.truth(rows[i], 0), data.truth.shape(1), &copy->truth(i, 0));
  }
  return copy;
}

}  // namespace

Importances permutation_importances(Runner& runner, const Rows& scored) {
  const ModelData& model = runner.model();
  const std::vector<Feature>& features = model.preprocessing.features;
  Random random(derive_seed(model.spec.seed.value_or(0), SeedUse::importance, 0));
  RowList chosen = scored->sample().rows;
  random.shuffle(chosen);
  chosen.resize(
      std::min(chosen.size(), affordable_rows(features.size(), parameter_count(runner.members()))));

  const Metric metric = model.objective().error_metric();
  if (chosen.empty()) return {metric, 0, {}};  // of a rank that owns none

  const auto data = copy_rows(*scored->sample().data, chosen);
  const Array original = data->inputs;
  const Rows all{data, all_rows(chosen.size())};
  Importances result{metric, chosen.size(), {}};
  const auto measure = [&] {
    return score_of(runner.evaluate(all, model.threshold), result.metric);
  };
  const double intact = measure();

  RowList shuffled = all->sample().rows;
  std::size_t offset = 0;
  for (const Feature& feature : features) {
    const auto fill_from = [&](const RowList& rows) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        std::copy_n(&original(rows[i], offset), feature.width(), &data->inputs(i, offset));
    };
    random.shuffle(shuffled);
    fill_from(shuffled);
    const double harm = measure() - intact;
    result.by_column.emplace_back(feature.name, std::isfinite(harm) ? harm : 0);
    fill_from(all->sample().rows);
    offset += feature.width();
  }
  std::ranges::stable_sort(result.by_column, std::greater{},
                           [](const auto& entry) { return entry.second; });
  return result;
}

}  // namespace vnet
