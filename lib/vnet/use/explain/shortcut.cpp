#include "vnet/use/explain/shortcut.hpp"

#if __has_include(<xtensor/misc/xmanipulation.hpp>)  // from version 0.26 on
#include <xtensor/misc/xmanipulation.hpp>
#else
#include <xtensor/xmanipulation.hpp>
#endif

#include <algorithm>
#include <numeric>

#include "vnet/engine/nn/embedding.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

std::size_t first_affine(const ModelData& model, std::size_t member) {
  return first_mixing_layer(members_of(model.spec)[member].layers).value();
}

std::string prefix_of(const ModelData& model, std::size_t member, std::size_t layer) {
  return member_prefix(member, model.spec.ensemble) + std::to_string(layer) + '.';
}

// A member's layers from `first` up to `end`, with their weights.
Members network_of(const ModelData& model, std::size_t member, std::size_t first, std::size_t end,
                   Site site) {
  Tensors tensors;
  for (std::size_t layer = first; layer < end; ++layer) {
    const std::string prefix = prefix_of(model, member, layer);
    for (const auto& [name, tensor] : model.weights->on_host()) {
      if (name.starts_with(prefix))
        tensors.emplace(std::to_string(layer - first) + '.' + name.substr(prefix.size()), tensor);
    }
  }
  site.saved = &tensors;
  Members network;
  network.push_back(
      make_network(members_of(model.spec)[member].layers.subspan(first, end - first), site));
  return network;
}

Members front_of(const ModelData& model, std::size_t member) {
  return network_of(model, member, 0, first_affine(model, member), site_of(model.preprocessing));
}

Members tail_of(const ModelData& model, std::size_t member) {
  const std::span layers = members_of(model.spec)[member].layers;
  const std::size_t affine = first_affine(model, member);
  return network_of(model, member, affine + 1, layers.size(),
                    {.inputs = layers[affine].whole(traits_of(layers[affine].type).fan_out_key)});
}

std::vector<std::size_t> first_outputs_of(const Sequential& front) {
  std::vector<std::size_t> firsts(front.inputs() + 1, front.outputs());
  const auto* const embedding =
      front.size() > 0 ? dynamic_cast<const Embedding*>(&front[0]) : nullptr;
  for (std::size_t i = front.inputs(); i-- > 0;) {
    if (embedding == nullptr) {
      firsts[i] = i;
    } else {
      const Route& route = embedding->routes()[i];
      firsts[i] = route.kind == Route::Kind::left_out ? firsts[i + 1] : route.output;
    }
  }
  return firsts;
}

}  // namespace

bool Shortcut::suits(const ModelData& model) {
  const Site site = site_of(model.preprocessing);
  return site.trends.empty() && !site.offset && !OutputFrames(model.preprocessing) &&
         std::ranges::all_of(members_of(model.spec), [](const MemberSettings& member) {
           return first_mixing_layer(member.layers).has_value();
         });
}

Shortcut::Subnetwork::Subnetwork(Members layers, Backend& backend, const LossOptions& loss,
                                 const Targets& targets)
    : network(std::move(layers)),
      parameters(backend, parameters_of(network), 0),
      scorer(network, parameters, loss, targets) {}

Shortcut::Member::Member(const ModelData& model, std::size_t index, Backend& backend,
                         std::size_t capacity)
    : front(front_of(model, index), backend, {.type = LossKind::mean_squared_error},
            model.targets()),
      tail(tail_of(model, index), backend, model.spec.training.loss, model.targets()),
      first_outputs(first_outputs_of(front.network.front())),
      reached(first_outputs.back()),
      sums(tail.network.front().inputs()) {
  const std::size_t affine = first_affine(model, index);
  const Members layer = network_of(model, index, affine, affine + 1, {.inputs = reached.size()});
  const std::vector<NamedParameter> parameters = layer.front()[0].parameters();
  weights = parameters.front().parameter->value;
  if (parameters.front().parameter->transposed) weights = Array(xt::transpose(weights));
  if (parameters.size() > 1)
    std::ranges::copy(parameters.back().parameter->value.storage(), sums.begin());
  visits.inputs.resize({capacity, sums.size()});
  const std::vector<double> all = member_weights(model.spec);
  share = static_cast<float>(all[index] / std::accumulate(all.begin(), all.end(), 0.0));
}

Shortcut::Shortcut(const ModelData& model, std::size_t capacity)
    : backend_(make_backend({.threads = 1})) {
  for (std::size_t i = 0; i < model.spec.ensemble; ++i)
    members_.emplace_back(model, i, *backend_, capacity);
}

Shortcut::Fronts Shortcut::fronts_of(std::span<const float> inputs) {
  Dataset row;
  row.inputs.resize({1, inputs.size()});
  std::ranges::copy(inputs, row.inputs.data());
  Fronts fronts;
  for (Member& member : members_) fronts.push_back(member.front.scorer.outputs(row, all_rows(1)));
  return fronts;
}

void Shortcut::take(std::size_t first, std::size_t end, const Fronts& row) {
  auto front = row.begin();
  for (Member& member : members_) {
    const float* const values = (front++)->data();
    for (std::size_t i = member.first_outputs[first]; i < member.first_outputs[end]; ++i) {
      const double change = double{values[i]} - std::exchange(member.reached[i], values[i]);
      const float* const weights = &member.weights(i, 0);
      for (std::size_t j = 0; j < member.sums.size(); ++j) member.sums[j] += change * weights[j];
    }
  }
}

void Shortcut::visit(std::size_t place) {
  for (Member& member : members_)
    std::ranges::transform(member.sums, &member.visits.inputs(place, 0),
                           [](double sum) { return static_cast<float>(sum); });
}

Array Shortcut::outputs(std::size_t count) {
  Array mean = xt::zeros<float>({count, members_.front().tail.network.front().outputs()});
  for (Member& member : members_)
    mean += member.share * member.tail.scorer.outputs(member.visits, all_rows(count));
  return mean;
}

}  // namespace vnet
