#include "vnet/model/file/panel_json.hpp"

#include <nlohmann/json.hpp>

namespace vnet {
namespace {

Json write_clock(const Clock& clock) {
  Json json{{"start", clock.start},
            {"step", clock.step},
            {"last", clock.last},
            {"months", clock.months},
            {"seasons", Json::array()}};
  for (const auto& [slots, goes_by_week] : clock.seasons)
    json["seasons"].push_back(goes_by_week ? Json("weeks") : Json(slots));
  return json;
}

std::optional<Clock> read_clock(const Json& json) {
  constexpr int most_months = 1'200;
  Clock clock{json.at("start"), json.at("step"), json.at("last"), json.at("months")};
  for (const Json& season : json.at("seasons")) {
    clock.seasons.push_back(season == "weeks" ? Season{levels_of(CalendarPart::week), true}
                                              : Season{season});
    if (clock.seasons.back().slots < 2 || clock.seasons.back().slots > Clock::most_slots)
      return std::nullopt;
  }
  const bool is_sound = std::isfinite(clock.start + clock.step * 8 * Clock::farthest_step) &&
                        clock.step > 0 && clock.last > 0 && clock.last <= Clock::farthest_step &&
                        clock.months >= 0 && clock.months <= most_months &&
                        clock.seasons.size() <= Clock::most_seasons;
  return is_sound ? std::optional(clock) : std::nullopt;
}

// Whether each index is that of a feature of the right kind, and each code one of its feature's.
bool fits_features(const Panel& panel, std::span<const Feature> features) {
  std::vector<std::size_t> listed;
  for (const SeriesKey& key : panel.keys) listed.push_back(key.feature);
  listed.insert(listed.end(), panel.constants.begin(), panel.constants.end());
  const auto exists = [&](std::size_t i) { return i < features.size() && !features[i].is_text(); };
  if (!std::ranges::all_of(panel.features(), exists) || !std::ranges::all_of(listed, exists) ||
      !features[panel.time].is_numeric())
    return false;
  if (const auto& part = panel.finer_time) {
    const Feature& feature = features[part->feature];
    if (feature.is_categorical() ? part->by_code.empty() || part->by_code.size() > feature.codes()
                                 : !part->by_code.empty())
      return false;
  }
  return std::ranges::all_of(panel.series, [&](const std::vector<double>& values) {
    if (values.size() != listed.size()) return false;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Feature& feature = features[listed[i]];
      const double lowest = i < panel.keys.size() ? 0 : -1;
      if (feature.is_categorical()
              ? !(values[i] >= lowest && values[i] < static_cast<double>(feature.codes()))
              : i < panel.keys.size() && std::isnan(values[i]))
        return false;
    }
    return true;
  });
}

bool read_summaries(Panel& panel, const Array& table) {
  const std::size_t width = Summary(panel.clock()).packed().size();
  const auto is_sound = [](float value) { return std::isfinite(value); };
  if (table.shape(0) != panel.targets.size() * panel.series.size() || table.shape(1) != width ||
      !std::ranges::all_of(table.storage(), is_sound))
    return false;
  panel.index_series();
  std::size_t row = 0;
  for (TargetPast& past : panel.targets) {
    for (Summary& summary : past.summaries) {
      summary.unpack({&table(row++, 0), width});
      if (!summary.has_valid_steps()) return false;
    }
    past.refresh();
  }
  return true;
}

}  // namespace

Json write_panel(const Panel& panel) {
  Json json{{"time", panel.time},           {"clock", write_clock(panel.clock())},
            {"horizon", panel.horizon()},   {"keys", Json::array()},
            {"constants", panel.constants}, {"series", panel.series}};
  if (const auto& part = panel.finer_time)
    json["finer_time"] = {{"feature", part->feature},
                          {"factor", part->factor},
                          {"first", part->first},
                          {"by_code", part->by_code}};
  for (const SeriesKey& key : panel.keys)
    json["keys"].push_back({{"feature", key.feature}, {"factor", key.factor}});
  for (const TargetPast& past : panel.targets)
    json["targets"].push_back({{"proportional", past.smoothing.is_proportional},
                               {"typical", {past.typical.center, past.typical.scale}},
                               {"mixture", past.mixture.table}});
  return json;
}

Array summary_table(const Panel& panel) {
  Array table = Array::from_shape(
      {panel.targets.size() * panel.series.size(), Summary(panel.clock()).packed().size()});
  float* next = table.data();
  for (const TargetPast& past : panel.targets) {
    for (const Summary& summary : past.summaries)
      next = std::ranges::copy(summary.packed(), next).out;
  }
  return table;
}

std::optional<Panel> read_panel(const Json& json, const Array& summaries,
                                const Preprocessing& preprocessing) {
  const std::optional<Clock> clock = read_clock(json.at("clock"));
  const std::size_t horizon = json.at("horizon");
  if (!clock || horizon == 0 || static_cast<double>(horizon) > 10 * (clock->last + 1) ||
      preprocessing.targets.task() != Task::regression ||
      json.at("targets").size() != preprocessing.targets.columns.size())
    return std::nullopt;
  Panel panel;
  json.at("time").get_to(panel.time);
  json.at("constants").get_to(panel.constants);
  if (json.contains("finer_time")) {
    const Json& part = json["finer_time"];
    panel.finer_time = {part.at("feature"), part.at("factor"), part.at("first"),
                        part.at("by_code").get<std::vector<double>>()};
  }
  for (const Json& key : json.at("keys"))
    panel.keys.push_back({key.at("feature"), key.at("factor")});
  for (const Json& series : json.at("series")) {
    std::vector<double>& values = panel.series.emplace_back();
    for (const Json& value : series)
      values.push_back(value.is_null() ? missing_value : value.get<double>());
  }
  for (const Json& target : json["targets"]) {
    TargetPast past{Smoothing(*clock, horizon, target.at("proportional")),
                    preprocessing.targets.variance_power.has_value(),
                    {target.at("typical").at(0), target.at("typical").at(1)}};
    if (target.at("mixture").size() != past.mixture.table.size()) return std::nullopt;
    target["mixture"].get_to(past.mixture.table);
    panel.targets.push_back(std::move(past));
  }
  if (!fits_features(panel, preprocessing.features) || !read_summaries(panel, summaries))
    return std::nullopt;
  return panel;
}

}  // namespace vnet
