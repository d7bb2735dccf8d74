#include "vnet/model/interval_model.hpp"

#include <nlohmann/json.hpp>

#include "vnet/core/error.hpp"
#include "vnet/core/math.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {

namespace {

constexpr const char* scores_name = "stretches";

}  // namespace

std::vector<LayerSpec> IntervalModel::layer_specs() const {
  return read_spec(Config(Json{{"layers", Json::parse(layers)}}), layer_types()).layers;
}

Sequential IntervalModel::network(const Preprocessing& preprocessing) const {
  Site site{.inputs = preprocessing.width() + targets.size(),
            .saved = tensors.empty() ? nullptr : &tensors,
            .routes = site_of(preprocessing).routes};
  site.routes.resize(site.inputs);
  return make_network(layer_specs(), site);
}

std::size_t IntervalModel::highest_rank() const {
  std::size_t rank = calibration_rows();
  for (const OfTarget& target : targets) {
    while (rank > 0 && target.conformal_scores[rank - 1] == unsupported) --rank;
  }
  return rank;
}

float IntervalModel::input_for(double prediction, std::size_t target) const {
  return static_cast<float>(
      math::asinh(std::clamp(targets[target].prediction.apply(prediction), -1e6, 1e6)));
}

double IntervalModel::widening(std::span<const float> inputs) const {
  float most = 0;
  for (const auto& [input, low, high, rate] : edges)
    most = std::max({most, rate * (low - inputs[input]), rate * (inputs[input] - high)});
  return 1.0 + most;
}

IntervalModel::Band IntervalModel::band(std::span<const float> outputs, std::size_t target) const {
  const auto error = [&](std::size_t i) {
    return math::sinh(
        std::clamp(outputs[target * quantiles.size() + i], -output_bound, output_bound));
  };
  const double center = error(1);
  const double unit = targets[target].unit;
  return {unit * center, unit * std::max(center - error(0), least_width),
          unit * std::max(error(2) - center, least_width)};
}

Json write_intervals(const IntervalModel& intervals, Tensors& tensors) {
  Json json{{"layers", Json::parse(intervals.layers)}};
  Tensor conformal_scores =
      Tensor::from_shape({intervals.targets.size(), intervals.calibration_rows()});
  float* next = conformal_scores.data();
  for (const IntervalModel::OfTarget& target : intervals.targets) {
    json["targets"].push_back({{"center", target.prediction.center},
                               {"spread", target.prediction.scale},
                               {"unit", target.unit}});
    next = std::ranges::copy(target.conformal_scores, next).out;
  }
  if (std::isfinite(intervals.range.min)) json["min"] = intervals.range.min;
  if (std::isfinite(intervals.range.max)) json["max"] = intervals.range.max;
  for (const auto& [input, low, high, rate] : intervals.edges)
    json["edges"].push_back({input, low, high, rate});
  if (const auto& exposure = intervals.exposure)
    json["exposure"] = {exposure->input, exposure->low, exposure->high};
  tensors.emplace(std::string(intervals_prefix) + scores_name, std::move(conformal_scores));
  for (const auto& [name, tensor] : intervals.tensors)
    tensors.emplace(std::string(intervals_prefix) + name, tensor);
  return json;
}

IntervalModel read_intervals(const Json& json, const TensorSource& tensors,
                             const Preprocessing& preprocessing) {
  IntervalModel intervals{.layers = compact_json(json.at("layers")),
                          .range = {json.value("min", -HUGE_VAL), json.value("max", HUGE_VAL)}};
  for (const auto& [name, shape] : tensors.shapes()) {
    if (name.starts_with(intervals_prefix))
      intervals.tensors.emplace(name.substr(intervals_prefix.size()), tensors.tensor(name));
  }
  const std::size_t count = preprocessing.targets.point_width();
  const auto conformal_scores = intervals.tensors.extract(scores_name);
  const auto require_fit = [](bool fits) {
    if (!fits)
      throw Error(Failure::file, "its intervals do not fit its targets", "train the model anew");
  };
  require_fit(
      conformal_scores && !intervals.tensors.empty() && preprocessing.targets.classes.empty() &&
      json.at("targets").size() == count && conformal_scores.mapped().dimension() == 2 &&
      conformal_scores.mapped().shape(0) == count && intervals.range.min <= intervals.range.max);
  const std::size_t width = preprocessing.width();
  if (json.contains("exposure")) {
    const Json& given = json["exposure"];
    const IntervalModel::Exposure exposure{given.at(0), given.at(1), given.at(2)};
    require_fit(exposure.input < width && exposure.low <= exposure.high);
    intervals.exposure = exposure;
  }
  for (const Json& edge : json.value("edges", Json::array())) {
    intervals.edges.push_back({edge.at(0), edge.at(1), edge.at(2), edge.at(3)});
    require_fit(intervals.edges.back().input < width);
  }
  const std::size_t rows = conformal_scores.mapped().shape(1);
  for (const Json& target : json["targets"]) {
    const float* const first = conformal_scores.mapped().data() + intervals.targets.size() * rows;
    intervals.targets.push_back(
        {{target.at("center"), target.at("spread")}, target.at("unit"), {first, first + rows}});
  }
  require_fit(intervals.network(preprocessing).outputs() ==
              count * IntervalModel::quantiles.size());
  return intervals;
}

}  // namespace vnet
