#include "vnet/model/networks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <tuple>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/features/bins.hpp"
#include "vnet/data/features/input_layout.hpp"
#include "vnet/data/features/output_frames.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/nn/monotone.hpp"
#include "vnet/engine/train/ridge.hpp"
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

Directions input_directions(const Preprocessing& preprocessing) {
  const InputLayout layout(preprocessing);
  Directions directions(layout.width());
  for (const PlacedBlock& placed : layout.blocks()) {
    if (placed.is<block::Scaled, block::Unsquashed, block::Bins>())
      directions[placed.first] = preprocessing.features[placed.feature].direction;
  }
  return directions;
}

Directions output_directions(const Targets& targets, std::size_t outputs) {
  Directions directions(outputs, Direction::increasing);
  // A lone output is about the second class.
  if (const auto positive = targets.positive_class(); positive && (outputs == 2 || positive == 0))
    directions[outputs == 2 ? 1 - *positive : 0] = Direction::decreasing;
  return directions;
}

// The weights are those that are `saved`, those that are `shared`, or else fresh ones.
Members build_members(const Spec& spec, const Preprocessing& preprocessing, const Tensors* saved,
                      const TensorSource* shared, std::size_t saved_members) {
  Site site = site_of(preprocessing);
  site.saved = saved;
  site.shared = shared;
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
    // Each member may be too small to ask for its memory, and all of them still too large.
    if (i == 0 && shared == nullptr)
      require_memory(static_cast<double>((settings.size() - 1) * parameter_count(members.front()) *
                                         sizeof(float)),
                     "the ensemble");
  });
  // A layer that was left out also changes the outputs, and is the better thing to name.
  if (site.saved != nullptr)
    check_all_used(std::span(members).first(saved_members), HostTensors(*site.saved));
  if (site.shared != nullptr) check_all_used(members, *site.shared);
  for_each_member([&](std::size_t i) {
    check_outputs(preprocessing.targets, site.inputs, members[i].outputs());
    std::ignore = head_of(members[i], spec.training.loss);
    if (settings[i].training.optimizer.type == OptimizerKind::ridge) {
      check_ridge(members[i], settings[i].training.loss, is_monotone);
      // The fit is shrunk towards its first weights, so those must not be drawn by chance.
      if (saved == nullptr && shared == nullptr) scale_parameters(members[i], 0);
    }
    if (is_monotone && site.shared == nullptr)
      make_monotone(members[i], settings[i].layers, directions,
                    output_directions(preprocessing.targets, members[i].outputs()),
                    site.saved != nullptr ? WeightsOrigin::saved : WeightsOrigin::drawn);
  });
  return members;
}

}  // namespace

Site site_of(const Preprocessing& preprocessing) {
  const InputLayout layout(preprocessing);
  const Panel* const panel = preprocessing.panel();
  Site site{.inputs = layout.width(),
            .routes = std::vector<Route>(layout.width()),
            .target_encodings = layout.joint_width() - (panel != nullptr ? panel->width() : 0)};
  for (const PlacedBlock& placed : layout.blocks()) {
    Route& route = site.routes[placed.first];
    if (placed.embedded_levels() > 0) {
      route = {Route::Kind::category, placed.embedded_levels()};
    } else if (const auto* const bins = placed.as<block::Bins>()) {
      // The anchor is at the median, so that a step is learned only from the rows beyond it.
      const double anchor =
          position_among(bins->edges, preprocessing.features[placed.feature].fill);
      route = {Route::Kind::number, bins->edges.size() - 1, static_cast<std::size_t>(anchor)};
    } else if (const auto* const trend = placed.as<block::Trend>()) {
      std::fill_n(&route, placed.width, Route{Route::Kind::left_out});
      if (panel != nullptr) continue;  // The frame of the outputs adds it.
      site.trends.push_back({placed.first, static_cast<float>(trend->slope_below)});
      site.trends.push_back({placed.first + 1, static_cast<float>(trend->slope_above)});
    } else if (placed.is<block::Unsquashed>()) {
      route = {.kind = Route::Kind::left_out, .is_unsquashed = true};
    } else if (placed.is<block::LogExposure>()) {
      site.offset = placed.first;
    }
  }
  const OutputFrames frames(preprocessing);
  for (std::size_t i = 0; panel != nullptr && i < preprocessing.targets.columns.size(); ++i)
    std::fill_n(&site.routes[frames.input_of(i)], TargetPast::frame_inputs,
                Route{Route::Kind::left_out});
  return site;
}

Members make_members(const Spec& spec, const Preprocessing& preprocessing) {
  return build_members(spec, preprocessing, nullptr, nullptr, spec.ensemble);
}

Members load_members(const Spec& spec, const Preprocessing& preprocessing, const Tensors& tensors,
                     std::size_t saved_members) {
  return build_members(spec, preprocessing, &tensors, nullptr, saved_members);
}

Members outline_members(const Spec& spec, const Preprocessing& preprocessing,
                        const TensorSource& tensors) {
  return build_members(spec, preprocessing, nullptr, &tensors, spec.ensemble);
}

std::shared_ptr<const Weights> weights_of(Members& members) {
  const std::vector<NamedParameter> parameters = parameters_of(members);
  Tensors tensors;
  for (const auto& [name, parameter] : parameters) tensors.emplace(name, parameter->value);
  return std::make_shared<const Weights>(parameters, HostTensors(tensors));
}

}  // namespace vnet
