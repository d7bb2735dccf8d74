#include "vnet/use/explain/shortcut.hpp"

#if __has_include(<xtensor/misc/xmanipulation.hpp>)  // from version 0.26 on
#include <xtensor/misc/xmanipulation.hpp>
#else
#include <xtensor/xmanipulation.hpp>
#endif

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/engine/nn/embedding.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {
namespace {

// One member of a model, to be cut at its first affine layer.
struct CutMember {
  const ModelData& model;
  std::size_t member, affine;
  std::span<const LayerSpec> layers;

  // The layers from `first` up to `end` with their weights, behind the leading ones.
  [[nodiscard]] Members network_of(std::size_t first, std::size_t end, Site site,
                                   std::vector<LayerSpec> leading = {}) const {
    Tensors tensors;
    for (std::size_t layer = first; layer < end; ++layer) {
      const std::string prefix =
          fmt::format("{}{}.", member_prefix(member, model.spec.ensemble), layer);
      for (const auto& [name, tensor] : model.weights->on_host()) {
        if (name.starts_with(prefix))
          tensors.emplace(fmt::format("{}.{}", leading.size(), name.substr(prefix.size())), tensor);
      }
      leading.push_back(layers[layer]);
    }
    site.saved = &tensors;
    Members network;
    network.push_back(make_network(leading, site));
    return network;
  }

  // Its inputs are the sums, and then those that a Trend reads. An Embedding passes only the sums
  // on to the layers.
  [[nodiscard]] Members tail(std::vector<InputSlope> trends) const {
    static const std::vector<LayerSpec> embedding =
        read_spec(Config(Json{{"layers", Json::array({"Embedding"})}}), layer_types()).layers;
    std::vector<Route> routes(layers[affine].whole(traits_of(layers[affine].type).fan_out_key));
    for (InputSlope& trend : trends) {
      trend.input = routes.size();
      routes.push_back({Route::Kind::left_out});
    }
    return network_of(affine + 1, layers.size(),
                      {.inputs = routes.size(), .routes = routes, .trends = std::move(trends)},
                      embedding);
  }
};

// Some of a member's layers, as a network of their own.
struct Subnetwork {
  Members network;
  Parameters parameters;
  Scorer scorer;

  Subnetwork(Members layers, Backend& backend, const LossOptions& loss, const Targets& targets)
      : network(std::move(layers)),
        parameters(backend, parameters_of(network), 0),
        scorer(network, parameters, loss, targets) {}
};

// For each input and for their end, the first of the outputs that come from it.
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

void add_scaled(float factor, const float* terms, std::span<float> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * terms[i];
}

class Shortcut final : public Tracer {
 public:
  Shortcut(const CutMember& cut, const Site& site, std::span<const Subject> background,
           const Players& players)
      : front_(cut.network_of(0, cut.affine, site), *backend_,
               {.type = LossKind::mean_squared_error}, cut.model.targets()),
        tail_(cut.tail(site.trends), *backend_, cut.model.spec.training.loss, cut.model.targets()),
        trends_(site.trends),
        first_outputs_(first_outputs_of(front_.network.front())),
        background_(background),
        fronts_(front_.scorer.outputs(inputs_of(background), all_rows(background.size()))) {
    const Members layer =
        cut.network_of(cut.affine, cut.affine + 1, {.inputs = first_outputs_.back()});
    const std::vector<NamedParameter> parameters = layer.front()[0].parameters();
    weights_ = parameters.front().parameter->value;
    if (parameters.front().parameter->transposed) weights_ = Array(xt::transpose(weights_));

    std::vector<float> biases(tail_.network.front().inputs());
    if (parameters.size() > 1)
      std::ranges::copy(parameters.back().parameter->value.storage(), biases.begin());
    for (std::size_t row = 0; row < background.size(); ++row) {
      add_inputs(
          {0, site.inputs}, [&](std::size_t i) { return fronts_(row, i); },
          [&](std::size_t i) { return background[row].inputs[i]; }, starts_.emplace_back(biases));
    }

    const InputLayout layout(cut.model.preprocessing);
    for (const std::vector<std::size_t>& features : players) {
      std::vector<Inputs>& own = inputs_by_player_.emplace_back();
      for (const std::size_t i : features)
        own.push_back({layout.start_of(i), layout.start_of(i + 1)});
      for (const PlacedBlock& joint : layout.joint_blocks()) {
        if (std::ranges::count(features, joint.feature) > 0)
          own.push_back({joint.first, joint.first + joint.width});
      }
    }
  }

  void aim_at(const Subject& subject) override {
    subject_ = &subject;
    subject_front_ = front_.scorer.outputs(inputs_of({&subject, 1}), all_rows(1));
  }

 private:
  struct Inputs {
    std::size_t first, end;
  };

  // Adds their share to a row of the tail, given what they are behind the front and before it.
  void add_inputs(Inputs inputs, const auto& front, const auto& input, std::span<float> row) const {
    const std::size_t sums = weights_.shape(1);
    for (std::size_t i = first_outputs_[inputs.first]; i < first_outputs_[inputs.end]; ++i)
      add_scaled(front(i), weights_.data() + i * sums, row.first(sums));
    for (auto trend = std::ranges::lower_bound(trends_, inputs.first, {}, &InputSlope::input);
         trend != trends_.end() && trend->input < inputs.end; ++trend)
      row[sums + static_cast<std::size_t>(trend - trends_.begin())] += input(trend->input);
  }

  void start(const Walk& walk) override {
    row_ = starts_[walk.start];
    shifts_.assign(walk.players.size() * row_.size(), 0);
    const float* const front = &fronts_(walk.start, 0);
    const std::vector<float>& before = background_[walk.start].inputs;
    for (std::size_t player = 0; player < walk.players.size(); ++player) {
      for (const Inputs inputs : inputs_by_player_[walk.players[player]]) {
        add_inputs(
            inputs, [&](std::size_t i) { return subject_front_.data()[i] - front[i]; },
            [&](std::size_t i) { return subject_->inputs[i] - before[i]; },
            std::span(shifts_).subspan(player * row_.size(), row_.size()));
      }
    }
  }

  std::span<const float> turn(const Walk&, std::uint32_t player, bool joins) override {
    add_scaled(joins ? 1 : -1, &shifts_[player * row_.size()], row_);
    return row_;
  }

  Scorer& scorer() override { return tail_.scorer; }

  std::unique_ptr<Backend> backend_ = make_backend({.threads = 1});
  Subnetwork front_, tail_;
  std::vector<InputSlope> trends_;
  std::vector<std::size_t> first_outputs_;
  std::vector<std::vector<Inputs>> inputs_by_player_;
  Array weights_;  // They are the affine layer's, as (inputs, outputs).

  std::span<const Subject> background_;
  Array fronts_;
  std::vector<std::vector<float>> starts_;
  const Subject* subject_ = nullptr;
  Array subject_front_;
  std::vector<float> row_, shifts_;
};

}  // namespace

std::unique_ptr<Tracer> trace_by_shortcut(const ModelData& model, std::size_t member,
                                          std::span<const Subject> background,
                                          const Players& players) {
  const std::span layers = members_of(model.spec)[member].layers;
  const std::optional<std::size_t> affine = first_mixing_layer(layers);
  const Site site = site_of(model.preprocessing);
  const InputLayout layout(model.preprocessing);
  const auto mixes = [](const PlacedBlock& joint) { return joint.joint_features.size() > 1; };
  if (!affine || site.offset || OutputFrames(model.preprocessing) ||
      std::ranges::any_of(layout.joint_blocks(), mixes))
    return nullptr;
  return std::make_unique<Shortcut>(CutMember{model, member, *affine, layers}, site, background,
                                    players);
}

}  // namespace vnet
