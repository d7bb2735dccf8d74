#include "vnet/use/evaluate/importance.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "vnet/core/random.hpp"
#include "vnet/data/features/input_layout.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"

namespace vnet {
namespace {

// Every column costs a pass over the rows, so a wide model gets fewer: about a second in all.
std::size_t affordable_rows(std::size_t columns, std::size_t parameters) {
  constexpr std::size_t multiply_adds = 40'000'000'000;
  return std::max<std::size_t>(multiply_adds / columns / (parameters + 1), 100);
}

// So many columns, or blocks of them, are shuffled one by one.
constexpr std::size_t most_passes = 400;

std::shared_ptr<Dataset> copy_rows(const Dataset& data, const RowList& rows) {
  auto copy = std::make_shared<Dataset>();
  copy->inputs.resize({rows.size(), data.width()});
  copy->truth.resize({rows.size(), data.truth.shape(1)});
  for (const std::uint32_t row : rows) copy->facts.push_back(data.facts[row]);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    data.read_inputs(rows[i], &copy->inputs(i, 0));
    std::copy_n(&data.truth(rows[i], 0), data.truth.shape(1), &copy->truth(i, 0));
  }
  return copy;
}

}  // namespace

Importances permutation_importances(Runner& runner, const Rows& scored,
                                    const std::function<void(double share)>& go_on) {
  constexpr std::size_t most_rows = 5'000;
  const ModelData& model = runner.model();
  const std::vector<InputColumn> columns = input_columns(model.preprocessing.features);
  Random random(derive_seed(model.spec.seed.value_or(0), SeedUse::importance, 0));
  RowList chosen = scored->sample().rows;
  random.shuffle(chosen);
  chosen.resize(std::min({chosen.size(), most_rows,
                          affordable_rows(std::min(columns.size(), 2 * most_passes),
                                          parameter_count(runner.members()))}));

  const Metric metric = error_metric(model.targets());
  if (chosen.empty()) return {metric, 0, {}};  // A rank may own no rows.

  const auto data = copy_rows(*scored->sample().data, chosen);
  const Array original = data->inputs;
  const Rows all{data, all_rows(chosen.size())};
  Importances result{metric, chosen.size(), {}};
  const auto measure = [&] {
    return score_of(runner.evaluate(all, model.threshold), result.metric);
  };
  const double intact = measure();

  RowList shuffled = all->sample().rows;
  const InputLayout layout(model.preprocessing);
  const std::size_t block =
      columns.size() <= 2 * most_passes ? 1 : (columns.size() + most_passes - 1) / most_passes;
  double passes = 0;
  const auto harm_of = [&](std::size_t first, std::size_t count) {
    go_on(std::min(passes++ / static_cast<double>(block == 1 ? columns.size() : 2 * most_passes),
                   1.0));
    const InputColumn& last = columns[std::min(first + count, columns.size()) - 1];
    const std::size_t begin = columns[first].first;
    const std::size_t end = last.first + last.count;
    const std::size_t from = layout.start_of(begin);
    const std::size_t width = layout.start_of(end) - from;
    const auto fill_from = [&](const RowList& rows) {
      const auto copy = [&](std::size_t start, std::size_t length) {
        for (std::size_t i = 0; i < rows.size(); ++i)
          std::copy_n(&original(rows[i], start), length, &data->inputs(i, start));
      };
      copy(from, width);
      // A pair's target encoding goes with either of its columns.
      for (const PlacedBlock& joint : layout.joint_blocks()) {
        if (std::ranges::any_of(joint.joint_features,
                                [&](std::size_t i) { return i >= begin && i < end; }))
          copy(joint.first, joint.width);
      }
    };
    random.shuffle(shuffled);
    fill_from(shuffled);
    const double harm = measure() - intact;
    fill_from(all->sample().rows);
    return std::isfinite(harm) ? harm : 0;
  };

  std::vector<std::pair<double, std::size_t>> blocks;
  for (std::size_t first = 0; first < columns.size(); first += block)
    blocks.emplace_back(block == 1 ? 0 : -harm_of(first, block), first);
  std::ranges::sort(blocks);
  if (block > 1) blocks.resize(std::max<std::size_t>(most_passes / block, 1));
  for (const InputColumn& column : columns) result.by_column.emplace_back(column.name, 0);
  for (const auto& [harm, first] : blocks) {
    for (std::size_t i = first; i < std::min(first + block, columns.size()); ++i)
      result.by_column[i].second = harm_of(i, 1);
  }
  std::ranges::stable_sort(result.by_column, std::greater{},
                           [](const auto& entry) { return entry.second; });
  return result;
}

}  // namespace vnet
