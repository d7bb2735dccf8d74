#include "vnet/model/provenance_json.hpp"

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
#include "vnet/dataset/row_facts.hpp"
#include "vnet/dataset/row_sketch.hpp"
#include "vnet/dataset/split_rule.hpp"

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

Json write_hold(const Hold& hold) { return {{"below", hold.limit}, {"except", hold.exceptions}}; }

Hold read_hold(const Json& json) {
  Hold hold{json.at("below"), json.at("except")};
  std::ranges::sort(hold.exceptions);
  return hold;
}

}  // namespace

Json write_provenance(const Provenance& provenance) {
  const SplitRule& rule = provenance.rule;
  Json json{{"salt", rule.salt},
            {"twins", twins_names(rule.twins)},
            {"test", write_hold(rule.test)},
            {"validation", write_hold(rule.validation)},
            {"folds", Json::array()},
            {"trained", write_sketch(provenance.trained)}};
  for (const Hold& fold : rule.folds) json["folds"].push_back(write_hold(fold));
  if (rule.inherited)
    json["inherited"] = {{"trained", write_sketch(rule.inherited->rows)},
                         {"spared", write_hold(rule.inherited->spared)},
                         {"barred", rule.bars_inherited}};
  return json;
}

Provenance read_provenance(const Json& json) {
  const std::optional<Twins> twins = twins_names.find(json.at("twins").get<std::string>());
  if (!twins) throw unreadable();
  SplitRule rule{.salt = json.at("salt"),
                 .twins = *twins,
                 .test = read_hold(json.at("test")),
                 .validation = read_hold(json.at("validation"))};
  for (const Json& fold : json.at("folds")) rule.folds.push_back(read_hold(fold));
  if (json.contains("inherited")) {
    const Json& inherited = json["inherited"];
    rule.inherited = {read_sketch(inherited.at("trained")), read_hold(inherited.at("spared"))};
    rule.bars_inherited = inherited.at("barred");
  }
  return {std::move(rule), read_sketch(json.at("trained"))};
}

}  // namespace vnet
