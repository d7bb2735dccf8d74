// The arithmetic of data/series/mixture.cpp and panel.cpp in C.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "vnet/use/export/c_parts.hpp"
#include "vnet/use/export/past_tables.hpp"

namespace vnet {
namespace {

constexpr std::string_view past_routines = R"(
/* A number that is not listed gets the index after the last. */
static inline @real @place_among(const @real *values, long count, @real x) {{
  const long index = @index_among(values, count, x);
  return (@real)(index < 0 ? count : index);
}}

/* `own` has the figures of a series, `effects` two for each of its slots, and `mixture` a row for each lead. */
static inline float *@encode_past(const @real *own, const float *effects, const int *slots, const @real *mixture,
    @real step, int proportional, float *out) {{
  const int shown[] = {{{shown}}};
  const @real ahead = step - own[{origin}], period = @clamp(step / {period} - 0.5`, 0, {periods} - 1);
  const int earlier = period < {periods} - 2 ? (int)period : {periods} - 2;
  const @real *const past = own + {first_period} + earlier;
  @real at[{width}], terms[{terms}], sum = 0;
  for (int i = 2; i < {leads} && mixture[{width}] <= ahead; ++i) mixture += {width};
  const @real share = @clamp((ahead - mixture[0]) / (mixture[{width}] - mixture[0]), 0, 1);
  for (int i = 0; i < {width}; ++i) at[i] = mixture[i] + share * (mixture[{width} + i] - mixture[i]);
  const @real before = (1 - at[{is_ahead}]) * (past[0] + (period - (@real)earlier) * (past[1] - past[0]));
  for (int i = 0; i < {trend}; ++i) terms[i] = at[{is_ahead}] * own[{departures} + i];
  terms[{trend}] = at[0] * own[{slope}];
  const @real growth = @clamp(1 + own[{growth}] * (before + own[{unit}] * terms[{trend}]), {least}, {most});
  for (int i = 0; i < {terms} - {trend} - 1; ++i) terms[{trend} + 1 + i] = growth * (@real)effects[2 * slots[i / 2] + i % 2];
  for (int i = 0; i < {terms}; ++i) sum += at[{weights} + i] * terms[i];
  const @real baseline = fmax`(own[{level}] + before + own[{unit}] * sum, proportional ? 0 : -1e30`);
  const @real spread = own[{unit}] * at[{spread}] * sqrt`(@clamp(1 + own[{growth}] * (before + own[{unit}] * sum), {least}, {most}));
  for (int i = 0; i < {shown_count}; ++i) *out++ = (float)asinh`(terms[shown[i]] / 2);
  for (int i = 0; i < {trait_count}; ++i) *out++ = (float)own[{traits} + i];
  *out++ = (float)at[{input}];
  *out++ = (float)asinh`(baseline / spread / 2);
  *out++ = (float){baseline};
  *out++ = (float){scale};
  return out;
}}
)";

void add_past_routines(CSource& source, const TargetPast& past) {
  using fmt::arg;
  const std::string logarithm =
      fmt::format("log`(fmax`(baseline, {} * spread))", source.real(TargetPast::least_mean));
  source.add(fmt::format(
      past_routines, arg("shown", fmt::to_string(fmt::join(past.shown_terms(), ", "))),
      arg("shown_count", past.shown_terms().size()), arg("origin", of_outlook::origin),
      arg("level", of_outlook::level), arg("unit", of_outlook::unit),
      arg("growth", of_outlook::growth), arg("slope", of_outlook::slope),
      arg("traits", of_outlook::traits), arg("trait_count", of_outlook::trait_count),
      arg("departures", of_outlook::departures), arg("first_period", of_outlook::periods),
      arg("periods", past_periods), arg("period", source.real(past.smoothing.period)),
      arg("width", past.mixture.width), arg("terms", past.mixture.terms()),
      arg("leads", past.mixture.leads()), arg("trend", trend_term), arg("is_ahead", lead::is_ahead),
      arg("input", lead::input), arg("spread", lead::spread), arg("weights", lead::weights),
      arg("least", source.real(Projection::least_growth)),
      arg("most", source.real(Projection::most_growth)),
      arg("baseline", past.is_logarithmic ? logarithm : "baseline"),
      arg("scale", past.is_logarithmic ? "1" : "spread")));
}

std::string time_in_c(CSource& source, const Panel& panel, const CFeatureValue& filled) {
  const auto& part = panel.finer_time;
  if (!part) return filled(panel.time);
  if (part->by_code.empty())
    return fmt::format("{} + {} * ({} - {})", filled(panel.time), source.real(part->factor),
                       filled(part->feature), source.real(part->first));
  // The table starts with the code -1 of an unknown category, and ends with one that is too high.
  std::vector<double> offsets{0};
  offsets.insert(offsets.end(), part->by_code.begin(), part->by_code.end());
  offsets.push_back(0);
  return fmt::format("{} + {}[1 + (int)fmin`({}, {})]", filled(panel.time), source.array(offsets),
                     filled(part->feature), part->by_code.size());
}

// The list has one more entry, since C allows no empty one.
std::string slots_in_c(const CSource& source, const Clock& clock) {
  std::string slots;
  for (std::size_t i = 0; i < clock.seasons.size(); ++i) {
    const std::string slot =
        clock.seasons[i].goes_by_week
            ? fmt::format("@week_of_year(step * {} + {})", source.real(clock.step),
                          source.real(clock.start + Clock::rounding_margin))
            : fmt::format("step - {0} * floor`(step / {0})", clock.seasons[i].slots);
    slots += fmt::format("{} + (int)@clamp({}, 0, {}), ", clock.first_slot(i), slot,
                         clock.seasons[i].slots - 1);
  }
  return slots + "0";
}

}  // namespace

std::string add_c_past(CSource& source, const Panel& panel, const CFeatureValue& filled,
                       const CFeatureValue& raw) {
  const Clock& clock = panel.clock();
  add_past_routines(source, panel.targets.front());
  const std::string time = time_in_c(source, panel, filled);
  std::string code = fmt::format(
      "  const @real step = floor`(@clamp(({0} - {1}) / {2} + 0.5`, -{3}, {3}));\n"
      "  const int slots[] = {{{4}}};\n  @real id = 0;\n",
      time, source.real(clock.start), source.real(clock.step), source.real(Clock::farthest_step),
      slots_in_c(source, clock));
  for (const SeriesKey& key : panel.keys) {
    const std::string levels = source.array(key.levels);
    code += fmt::format("  id = id * {} + @place_among({}, {}, floor`({} * {} + 0.5`));\n",
                        key.levels.size() + 1, levels, key.levels.size(), raw(key.feature),
                        source.real(key.factor));
  }
  code += fmt::format("  const size_t series = (size_t)@place_among({}, {}, id);\n",
                      source.array(panel.ids()), panel.ids().size());
  for (const TargetPast& past : panel.targets) {
    const PastTables tables(panel, past);
    const std::string figures = source.array(tables.figures);
    const std::string effects =
        tables.effects.empty()
            ? "0"
            : fmt::format("{} + series * {}", source.array(tables.effects), 2 * clock.all_slots());
    code += fmt::format("  x = @encode_past({} + series * {}, {}, slots, {}, step, {:d}, x);\n",
                        figures, of_outlook::count, effects, source.array(past.mixture.table),
                        past.smoothing.is_proportional);
  }
  return code;
}

std::pair<std::string, std::string> c_frame_of(const OutputFrames& frames, std::size_t output) {
  std::string baseline = fmt::format("x[{}]", frames.input_of(output));
  for (const auto& [input, slope] : frames.slopes())
    baseline += fmt::format(" + {} * x[{}]", CSource::literal(slope), input);
  return {baseline, fmt::format("x[{}]", frames.input_of(output) + 1)};
}

}  // namespace vnet
