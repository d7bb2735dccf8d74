#include "vnet/model/file/health_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "vnet/model/file/sealed.hpp"

namespace vnet {

Json write_health(const Health& health) {
  Json list = Json::array();
  for (const LayerHealth& layer : health) {
    Json& json = list.emplace_back(Json{{"layer", layer.layer}, {"type", layer.type}});
    for (const auto& [name, member] : health_figures) {
      const double value = layer.*member;
      json[name] = std::isfinite(value) ? Json::parse(fmt::format("{:.3e}", value)) : Json();
    }
  }
  return list;
}

Health read_health(const Json& json) {
  Health health;
  for (const Json& entry : json) {
    LayerHealth& layer = health.emplace_back(LayerHealth{entry.at("layer"), entry.at("type")});
    for (const auto& [name, member] : health_figures) layer.*member = read_score(entry.at(name));
  }
  return health;
}

}  // namespace vnet
