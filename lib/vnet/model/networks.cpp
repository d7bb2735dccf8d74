#include "vnet/model/networks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <tuple>

#include "vnet/core/error.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/features/bins.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/nn/monotone.hpp"
#include "vnet/model/file/preprocessing_json.hpp"
#include "vnet/model/objective/last_layers.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

void check_all_used(std::span<Sequential> members, const TensorSource& tensors) {
  std::set<std::string> used;
  for (const NamedParameter& parameter : parameters_of(members)) used.insert(parameter.name);
  for (const auto& [name, shape] : tensors.shapes()) {
    if (used.contains(name) || name.starts_with(lookup_prefix) ||
        name.starts_with(intervals_prefix))
      continue;
    throw Error(Failure::usage,
                fmt::format("no layer takes the saved tensor {} of shape ({})", quote(name),
                            fmt::join(shape, ", ")),
                "list the layers as they were saved, activations included");
  }
}

std::optional<std::size_t> exposure_input(const Preprocessing& preprocessing) {
  std::size_t input = 0;
  for (const Feature& feature : preprocessing.features) {
    if (feature.is_exposure) return input;
    input += feature.width();
  }
  return std::nullopt;
}

Directions input_directions(const Preprocessing& preprocessing) {
  Directions directions;
  for (const Feature& feature : preprocessing.features) {
    const std::size_t first = directions.size();
    directions.resize(first + feature.width());
    std::fill_n(&directions[first], feature.edges.empty() ? 1 : 2, feature.direction);
  }
  directions.resize(preprocessing.width());
  return directions;
}

Directions output_directions(const Targets& targets, std::size_t outputs) {
  Directions directions(outputs, Direction::increasing);
  // A lone output is about the second class.
  if (const auto positive = targets.positive_class(); positive && (outputs == 2 || positive == 0))
    directions[outputs == 2 ? 1 - *positive : 0] = Direction::decreasing;
  return directions;
}

// `site` says only where the values come from.
Members build_members(const Spec& spec, const Preprocessing& preprocessing, Site site,
                      std::size_t saved_members) {
  site.routes = routes_of(preprocessing);
  site.inputs = site.routes.size();
  for (const auto& statistic : preprocessing.statistics) site.statistics += statistic->width();
  site.trends = trends_of(preprocessing);
  site.offset = exposure_input(preprocessing);
  site.source = "the data";
  const Directions directions = input_directions(preprocessing);
  const bool is_monotone = directions != Directions(directions.size());
  const std::vector<MemberSettings> settings = members_of(spec);
  Members members;
  const auto for_each_member = [&](const auto& action) {
    for (std::size_t i = 0; i < settings.size(); ++i) {
      try {
        action(i);
      } catch (const Error& error) {
        throw error.within(
            spec.members.empty() ? "" : fmt::format("members[{}]", i % spec.members.size()));
      }
    }
  };
  for_each_member([&](std::size_t i) {
    site.seed = settings[i].training.seed;
    site.prefix = member_prefix(i, saved_members);
    members.push_back(make_network(settings[i].layers, site));
  });
  // A layer that was left out also changes the outputs, and is the better thing to name.
  if (site.saved != nullptr)
    check_all_used(std::span(members).first(saved_members), HostTensors(*site.saved));
  if (site.shared != nullptr) check_all_used(members, *site.shared);
  for_each_member([&](std::size_t i) {
    check_outputs(preprocessing.targets, members[i].outputs());
    std::ignore = head_of(members[i], spec.training.loss);
    if (is_monotone && site.shared == nullptr)
      make_monotone(members[i], settings[i].layers, directions,
                    output_directions(preprocessing.targets, members[i].outputs()),
                    site.saved != nullptr ? WeightsOrigin::saved : WeightsOrigin::drawn);
  });
  return members;
}

}  // namespace

std::vector<Route> routes_of(const Preprocessing& preprocessing) {
  std::vector<Route> routes;
  for (const Feature& feature : preprocessing.features) {
    const std::size_t first = routes.size();
    routes.resize(first + feature.width());
    if (feature.is_embedded_category) routes[first] = {Route::Kind::category, feature.levels()};
    if (feature.trend)
      std::fill_n(&routes[first + feature.trend_input()], 2, Route{Route::Kind::left_out});
    if (feature.edges.empty()) continue;
    // Anchored at the median, so that a step is learned only from the rows beyond it.
    routes[first + 1] = {Route::Kind::number, feature.edges.size() - 1,
                         static_cast<std::size_t>(position_among(feature.edges, feature.fill))};
  }
  routes.resize(preprocessing.width());
  return routes;
}

std::vector<InputSlope> trends_of(const Preprocessing& preprocessing) {
  std::vector<InputSlope> trends;
  std::size_t first = 0;
  for (const Feature& feature : preprocessing.features) {
    if (feature.trend) {
      trends.push_back({first + feature.trend_input(), static_cast<float>(feature.trend->below)});
      trends.push_back(
          {first + feature.trend_input() + 1, static_cast<float>(feature.trend->above)});
    }
    first += feature.width();
  }
  return trends;
}

Members make_members(const Spec& spec, const Preprocessing& preprocessing) {
  return build_members(spec, preprocessing, {}, spec.ensemble);
}

Members load_members(const Spec& spec, const Preprocessing& preprocessing, const Tensors& tensors,
                     std::size_t saved_members) {
  return build_members(spec, preprocessing, {.saved = &tensors}, saved_members);
}

Members outline_members(const Spec& spec, const Preprocessing& preprocessing,
                        const TensorSource& tensors) {
  return build_members(spec, preprocessing, {.shared = &tensors}, spec.ensemble);
}

std::shared_ptr<const Weights> weights_of(Members& members) {
  const std::vector<NamedParameter> parameters = parameters_of(members);
  Tensors tensors;
  for (const auto& [name, parameter] : parameters) tensors.emplace(name, parameter->value);
  return std::make_shared<const Weights>(parameters, HostTensors(tensors));
}

}  // namespace vnet
