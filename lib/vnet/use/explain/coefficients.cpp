#include "vnet/use/explain/coefficients.hpp"

#include <fmt/format.h>

#include <numeric>

#include "vnet/data/features/input_layout.hpp"
#include "vnet/engine/nn/linear_model.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

struct Reading {
  std::optional<std::string> level{};
  Scaling scaling{};
};

// Is empty if the input is neither a flag nor linear in a number.
std::optional<Reading> reading_of(const PlacedBlock& placed, const Feature& feature,
                                  std::size_t level) {
  if (const auto* const scaled = placed.as<block::Scaled>()) {
    const bool is_linear = feature.is_quantity() && scaled->soft_bound == 0;
    if (is_linear || scaled->scaling.scale == 0) return Reading{.scaling = scaled->scaling};
  }
  if (placed.is<block::Unsquashed>()) return Reading{.scaling = feature.input_scaling()};
  if (placed.is<block::GapFlag>()) return Reading{""};
  if (const auto* const marks = placed.as<block::Marks>()) return Reading{marks->marks[level]};
  if (const auto* const codes = placed.as<block::Codes>())
    return Reading{fmt::format("{}", codes->values[level])};
  if (placed.is<block::OneHot, block::Lookup>())
    return Reading{level < feature.categories.size() ? feature.categories[level] : "(rare)"};
  return std::nullopt;
}

// From the network's outputs to those that people read.
std::vector<double> in_file_units(const Targets& targets, std::vector<double> values) {
  if (const auto positive = targets.positive_class()) {
    const double second = values.back() - (values.size() > 1 ? values.front() : 0);
    return {*positive == 1 ? second : -second};
  }
  for (std::size_t i = 0; targets.task() == Task::regression && i < values.size(); ++i)
    values[i] *= targets.columns[i].scaling.scale;
  return values;
}

bool has_linear_members(const ModelData& model) {
  const Members members = outline_members(model.spec, model.preprocessing, *model.weights);
  const std::optional<LinearModel> first = LinearModel::of(members.front());
  return first && std::ranges::all_of(members, [&](const Sequential& member) {
           const std::optional<LinearModel> linear = LinearModel::of(member);
           return linear && std::ranges::equal(linear->terms(), first->terms());
         });
}

}  // namespace

std::optional<Coefficients> coefficients_of(const ModelData& model) {
  const Targets& targets = model.targets();
  if (targets.reconstructs || targets.variance_power || !targets.quantiles.empty() ||
      targets.transform != TargetTransform::none || model.preprocessing.takes_images ||
      !has_linear_members(model))
    return std::nullopt;
  const Members members =
      load_members(model.spec, model.preprocessing, model.weights->tensors(), model.spec.ensemble);
  const std::vector<double> weights = member_weights(model.spec);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const LinearModel first = LinearModel::of(members.front()).value();
  const std::span terms = first.terms();
  std::vector means(terms.size() + 1, std::vector<double>(members.front().outputs()));
  for (std::size_t i = 0; i < members.size(); ++i) {
    const LinearModel::Coefficients own = LinearModel::of(members[i]).value().coefficients();
    for (std::size_t term = 0; term < means.size(); ++term) {
      for (std::size_t output = 0; output < own.size(); ++output)
        means[term][output] += weights[i] / total * own[output][term];
    }
  }

  Coefficients all{targets.task() == Task::regression ? targets.names() : targets.classes,
                   in_file_units(targets, means.back()),
                   {}};
  if (const auto positive = targets.positive_class()) all.outputs = {targets.classes[*positive]};
  for (std::size_t i = 0; targets.task() == Task::regression && i < all.intercepts.size(); ++i)
    all.intercepts[i] += targets.columns[i].scaling.center;
  const InputLayout layout(model.preprocessing);
  const PlacedBlock* placed = layout.blocks().data();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    while (terms[i].input >= placed->first + placed->width) ++placed;
    const Feature& feature = model.preprocessing.features[placed->feature];
    const std::optional<Reading> reading =
        reading_of(*placed, feature, terms[i].category.value_or(terms[i].input - placed->first));
    if (!reading) return std::nullopt;
    const auto [center, scale] = reading->scaling;
    std::vector<double> values = in_file_units(targets, means[i]);
    for (std::size_t output = 0; output < values.size(); ++output) {
      values[output] = scale == 0 ? 0 : values[output] / scale;
      all.intercepts[output] -= values[output] * center;
    }
    all.terms.push_back({feature.name, reading->level, std::move(values)});
  }
  return all;
}

}  // namespace vnet
