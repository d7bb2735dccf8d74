#include "vnet/model/file/provenance_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/row_sketch.hpp"
#include "vnet/data/dataset/split_rule.hpp"

namespace vnet {
namespace {

constexpr std::size_t hex_digits = fingerprint_bits / 4;

Error unreadable() {
  return {Failure::file, "its record of the training rows is unreadable", "train the model anew"};
}

// One text parses many times faster than a list of numbers.
std::string write_sketch(const RowSketch& sketch) {
  return fmt::format("{:012x}", fmt::join(sketch.lowest(), ""));
}

RowSketch read_sketch(const Json& json) {
  const std::string_view text = json.get_ref<const std::string&>();
  std::vector<std::uint64_t> fingerprints(text.size() / hex_digits);
  for (std::size_t i = 0; i < fingerprints.size(); ++i) {
    const std::string_view digits = text.substr(i * hex_digits, hex_digits);
    if (std::from_chars(digits.begin(), digits.end(), fingerprints[i], 16).ptr != digits.end())
      throw unreadable();
  }
  return RowSketch(std::move(fingerprints));
}

Json write_places(const Places& places) {
  return {{"below", places.limit}, {"except", places.exceptions}};
}

Places read_places(const Json& json) {
  Places places{json.at("below"), json.at("except")};
  std::ranges::sort(places.exceptions);
  return places;
}

}  // namespace

Json write_provenance(const Provenance& provenance) {
  const SplitRule& rule = provenance.rule;
  Json json{{"salt", rule.salt},
            {"twins", duplicates_names(rule.duplicates)},
            {"test", write_places(rule.test)},
            {"validation", write_places(rule.validation)},
            {"folds", Json::array()},
            {"trained", write_sketch(provenance.trained)}};
  for (const Places& fold : rule.folds) json["folds"].push_back(write_places(fold));
  if (rule.inherited)
    json["inherited"] = {{"trained", write_sketch(rule.inherited->rows)},
                         {"spared", write_places(rule.inherited->spared)},
                         {"barred", rule.bars_inherited}};
  return json;
}

Provenance read_provenance(const Json& json) {
  const std::optional<Duplicates> duplicates =
      duplicates_names.find(json.at("twins").get<std::string>());
  if (!duplicates) throw unreadable();
  SplitRule rule{.salt = json.at("salt"),
                 .duplicates = *duplicates,
                 .test = read_places(json.at("test")),
                 .validation = read_places(json.at("validation"))};
  for (const Json& fold : json.at("folds")) rule.folds.push_back(read_places(fold));
  if (json.contains("inherited")) {
    const Json& inherited = json["inherited"];
    rule.inherited = {read_sketch(inherited.at("trained")), read_places(inherited.at("spared"))};
    rule.bars_inherited = inherited.at("barred");
  }
  return {std::move(rule), read_sketch(json.at("trained"))};
}

}  // namespace vnet
