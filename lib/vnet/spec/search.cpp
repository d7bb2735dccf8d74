#include "vnet/spec/search.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "vnet/core/error.hpp"
#include "vnet/core/math.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

// Trials must be judged on the same rows, columns and question.
void check_searchable(const std::string& path) {
  const std::vector<std::string> open{"layers",   "loss",    "optimizer",  "train",
                                      "ensemble", "members", "data.scale", "data.target_transform"};
  if (std::ranges::any_of(
          open, [&](const std::string& key) { return path == key || path.starts_with(key + '.'); }))
    return;
  throw Error(Failure::usage, "search cannot vary " + quote(path),
              "start each path with one of " + quote_list(open));
}

SearchAxis read_axis(const std::string& paths, const Json& json) {
  SearchAxis axis{paths};
  std::ranges::for_each(axis.each_path(), check_searchable);
  if (json.is_array()) {
    for (const Json& choice : json) axis.choices.push_back(compact_json(choice));
    if (!json.empty()) return axis;
    throw Error(Failure::usage, fmt::format("search.{} is an empty list", paths),
                "list the values to try");
  }
  axis.low = json["min"];
  axis.high = json["max"];
  axis.logarithmic = json.value("log", false);
  axis.whole = json["min"].is_number_integer() && json["max"].is_number_integer();
  if (axis.low > axis.high || (axis.logarithmic && axis.low <= 0)) {
    throw Error(
        Failure::usage,
        fmt::format("search.{} is no range: it goes from {} to {}", paths, axis.low, axis.high),
        "make min at most max, and above 0 for a log range");
  }
  return axis;
}

}  // namespace

std::vector<std::string> SearchAxis::each_path() const {
  std::vector<std::string> all;
  std::istringstream list(paths + ',');
  for (std::string path; getline(list, path, ',');) all.emplace_back(trim(path));
  return all;
}

Json SearchAxis::draw(Random& random) const {
  if (!choices.empty())
    return Json::parse(choices[random.below(static_cast<std::uint32_t>(choices.size()))]);
  const double end = whole ? high + 1 : high;
  const double share = random.uniform();
  const double value = logarithmic ? low * math::pow(end / low, share) : low + (end - low) * share;
  if (whole) return static_cast<std::int64_t>(std::min(std::floor(value), high));
  // Three digits read well in the config.
  return std::clamp(Json::parse(fmt::format("{:.3g}", value)).get<double>(), low, high);
}

Search read_search(const Json& json) {
  Search search;
  for (const auto& [paths, values] : json.items()) search.push_back(read_axis(paths, values));
  return search;
}

Json write_search(const Search& search) {
  Json json = Json::object();
  for (const SearchAxis& axis : search) {
    Json& entry = json[axis.paths];
    for (const std::string& choice : axis.choices) entry.push_back(Json::parse(choice));
    if (!axis.choices.empty()) continue;
    const auto bound = [&](double x) {
      return axis.whole ? Json(static_cast<std::int64_t>(x)) : Json(x);
    };
    entry = {{"min", bound(axis.low)}, {"max", bound(axis.high)}, {"log", axis.logarithmic}};
  }
  return json;
}

}  // namespace vnet
