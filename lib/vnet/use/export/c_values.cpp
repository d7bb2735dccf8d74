// A regression's outputs, as model/objective/prediction.cpp and use/intervals.cpp compute them.

#include <fmt/format.h>

#include "vnet/data/targets/truth.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/export/c_parts.hpp"

namespace vnet {

namespace {

std::string c_clamped(const CSource& source, const std::string& value, TargetRange range) {
  if (!std::isfinite(range.min) && !std::isfinite(range.max)) return value;
  return fmt::format("@clamp({}, {}, {})", value, source.real(range.min), source.real(range.max));
}

// The functions to the scale of a transform, and back.
std::pair<const char*, const char*> c_transform(TargetTransform transform) {
  if (transform == TargetTransform::log1p) return {"log1p`", "expm1`"};
  return transform == TargetTransform::log ? std::pair("log`", "exp`") : std::pair("", "");
}

}  // namespace

std::vector<std::string> c_value_lines(const CSource& source, const Targets& targets) {
  const std::size_t quantiles = targets.quantiles.size();
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::max(quantiles, targets.columns.size()); ++i) {
    const Scaling& scaling = targets.columns[quantiles > 0 ? 0 : i].scaling;
    std::string output = fmt::format("(@real)y[{}]", i);
    if (targets.variance_power)
      output =
          "exp`(" +
          c_clamped(source, output, {-LossOptions::log_mean_bound, LossOptions::log_mean_bound}) +
          ")";
    const std::string value =
        fmt::format("{}({} * {} + {})", c_transform(targets.transform).second, output,
                    source.real(scaling.scale), source.real(scaling.center));
    lines.push_back(fmt::format("outputs[{}] = {};", quantiles > 0 ? i + 1 : i,
                                c_clamped(source, value, targets.range)));
  }
  if (quantiles > 0) {
    lines.push_back(fmt::format("@sort(outputs + 1, {});", quantiles));
    lines.push_back(
        fmt::format("outputs[0] = outputs[{}];", 1 + central_quantile(targets.quantiles)));
  }
  return lines;
}

void add_c_intervals(CSource& source, const ModelData& model) {
  const IntervalModel& intervals = *model.intervals;
  const std::size_t width = model.preprocessing.width();
  std::vector<double> scales;
  std::vector<float> conformal_scores;
  for (const IntervalModel::OfTarget& target : intervals.targets) {
    scales.insert(scales.end(), {target.prediction.center, target.prediction.scale, target.unit});
    conformal_scores.insert(conformal_scores.end(), target.conformal_scores.begin(),
                            target.conformal_scores.end());
  }
  source.add("\n");
  add_c_function(source, "@errors", interval_stages(model), width + intervals.targets.size());
  const std::string scale_array = source.array(scales);
  const std::string score_array = source.array(conformal_scores);
  std::string edges;
  for (const auto& [input, low, high, rate] : intervals.edges)
    edges +=
        fmt::format("  beyond = fmaxf(beyond, {3} * fmaxf({1} - x[{0}], x[{0}] - {2}));\n", input,
                    CSource::literal(low), CSource::literal(high), CSource::literal(rate));
  std::string exposure;
  if (const auto& range = intervals.exposure) {
    exposure = fmt::format(
        R"(  const float below = fminf(x[{0}] - {1}, 0), above = fmaxf(x[{0}] - {2}, 0);
  excess = exp`((@real)above);
  scale = exp`({3} * (@real)below + {4} * (@real)above);
  x[{0}] = fminf(fmaxf(x[{0}], {1}), {2});
)",
        range->input, CSource::literal(range->low), CSource::literal(range->high),
        source.real(IntervalModel::Exposure::power_below),
        source.real(IntervalModel::Exposure::power_above));
  }
  const Panel* const panel = model.preprocessing.panel();
  const std::string spread = panel == nullptr
                                 ? ""
                                 : fmt::format(" * (@real)x[{} + {} * i]",
                                               OutputFrames(model.preprocessing).input_of(0) + 1,
                                               panel->targets.front().width());
  const auto [to_scale, from_scale] = c_transform(model.preprocessing.targets.transform);
  source.add(fmt::format(
      R"(
#define $TARGETS {targets}

/* As @predict, and writes the bounds of each target's prediction interval at a level such as 0.9.
 * Returns 0, or -1 without writing if the {rows} calibration rows do not support that level. */
static inline int @predict_interval(const @real *numbers, const char *const *categories, @real level,
    @real *outputs, @real *lower, @real *upper) {{
  const @real rank = fmax`(ceil`(({rows} + 1) * level - (sizeof level < 8 ? 1e-3` : 1e-9`)), 1);
  float x[{width} + $TARGETS], y[3 * $TARGETS] = {{0}};
  if (!(level > 0 && rank <= {highest})) return -1;
  @predict(numbers, categories, outputs);
  @encode(numbers, categories, x);
  @real excess = 1, scale = 1; /* for an exposure beyond its range */
{exposure}  for (int i = 0; i < $TARGETS; ++i)
    x[{width} + i] = asinhf((float)@clamp(({to}(outputs[i] / excess) - {scales}[3 * i]) / {scales}[3 * i + 1], -1e6`, 1e6`));
  @errors(x, 1, y);
  float beyond = 0;
{edges}  for (int i = 0; i < $TARGETS; ++i) {{
    const @real factor = (1 + (@real)beyond) * (@real){scores}[i * {rows} + (int)rank - 1], unit = scale * {scales}[3 * i + 2]{spread};
    @real errors[3];
    for (int j = 0; j < 3; ++j) errors[j] = (@real)sinhf((float)@clamp((@real)y[3 * i + j], -{bound}, {bound}));
    const @real center = {to}(outputs[i]) + unit * errors[1];
    lower[i] = fmin`({from}(center - factor * unit * fmax`(errors[1] - errors[0], {least})), outputs[i]);
    upper[i] = fmax`({from}(center + factor * unit * fmax`(errors[2] - errors[1], {least})), outputs[i]);
    lower[i] = {lower};
    upper[i] = {upper};
  }}
  return 0;
}}
)",
      fmt::arg("targets", intervals.targets.size()), fmt::arg("rows", intervals.calibration_rows()),
      fmt::arg("highest", intervals.highest_rank()), fmt::arg("edges", edges),
      fmt::arg("exposure", exposure), fmt::arg("spread", spread), fmt::arg("width", width),
      fmt::arg("to", to_scale), fmt::arg("from", from_scale), fmt::arg("scales", scale_array),
      fmt::arg("scores", score_array), fmt::arg("bound", source.real(IntervalModel::output_bound)),
      fmt::arg("least", source.real(IntervalModel::least_width)),
      fmt::arg("lower", c_clamped(source, "lower[i]", intervals.range)),
      fmt::arg("upper", c_clamped(source, "upper[i]", intervals.range))));
}

}  // namespace vnet
