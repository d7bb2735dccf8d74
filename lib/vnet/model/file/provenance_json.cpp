#include "vnet/model/file/provenance_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vnet/core/base64.hpp"
#include "vnet/core/digest.hpp"
#include "vnet/core/error.hpp"
#include "vnet/data/dataset/bottom_k_sketch.hpp"
#include "vnet/data/dataset/row_facts.hpp"

namespace vnet {
namespace {

constexpr std::size_t hex_digits = fingerprint_bits / 4;

Error unreadable() {
  return {Failure::file, "its record of the training rows is unreadable", "train the model anew"};
}

// One text parses many times faster than a list of numbers.
std::string write_sketch(const BottomKSketch& sketch) {
  return fmt::format("{:012x}", fmt::join(sketch.lowest(), ""));
}

BottomKSketch read_sketch(const Json& json) {
  const std::string_view text = json.get_ref<const std::string&>();
  std::vector<std::uint64_t> fingerprints(text.size() / hex_digits);
  for (std::size_t i = 0; i < fingerprints.size(); ++i) {
    const std::string_view digits = text.substr(i * hex_digits, hex_digits);
    if (std::from_chars(digits.begin(), digits.end(), fingerprints[i], 16).ptr != digits.end())
      throw unreadable();
  }
  return BottomKSketch(std::move(fingerprints));
}

Json write_known(const KnownRows& known, std::string& filters) {
  Json json{{"filters", Json::array()}, {"files", Json::array()}};
  for (const auto& filter : known.filters) {
    const std::string text = to_base64(filter->bits());
    json["filters"].push_back({{"at", filters.size()},
                               {"length", text.size()},
                               {"hashes", filter->hashes()},
                               {"checksum", Digest().add(text).hex()}});
    filters += text;
  }
  for (const auto& [rows, content, order] : known.files)
    json["files"].push_back({rows, content, order});
  if (known.sketch) json["sample"] = write_sketch(*known.sketch);
  return json;
}

KnownRows read_known(const Json& json, std::string_view filters) {
  KnownRows known;
  for (const Json& filter : json.at("filters")) {
    const std::string_view text = filters.substr(
        std::min(filter.at("at").get<std::size_t>(), filters.size()), filter.at("length"));
    const std::size_t hashes = filter.at("hashes");
    std::string bits = from_base64(text);
    if (bits.empty() || hashes > BloomFilter::most_hashes ||
        Digest().add(text).hex() != filter.at("checksum").get<std::string>())
      throw unreadable();
    known.filters.push_back(std::make_shared<const BloomFilter>(std::move(bits), hashes));
  }
  for (const Json& file : json.at("files"))
    known.files.push_back({file.at(0), file.at(1), file.at(2)});
  if (json.contains("sample")) known.sketch = read_sketch(json["sample"]);
  return known;
}

Json write_key_set(const SplitKeySet& split_keys) {
  return {{"below", split_keys.limit}, {"except", split_keys.exceptions}};
}

SplitKeySet read_key_set(const Json& json) {
  SplitKeySet split_keys{json.at("below"), json.at("except")};
  std::ranges::sort(split_keys.exceptions);
  return split_keys;
}

}  // namespace

Json write_provenance(const Provenance& provenance, std::string& filters) {
  const SplitRule& rule = provenance.rule;
  Json json{{"salt", rule.salt},
            {"twins", duplicates_names(rule.duplicates)},
            {"test", write_key_set(rule.test)},
            {"validation", write_key_set(rule.validation)},
            {"folds", Json::array()},
            {"events", rule.has_events},
            {"trained", write_known(provenance.trained, filters)},
            {"validated", write_known(provenance.validated, filters)}};
  for (const SplitKeySet& fold : rule.folds) json["folds"].push_back(write_key_set(fold));
  if (rule.inherited)
    json["inherited"] = {{"trained", write_known(rule.inherited->rows, filters)},
                         {"spared", write_key_set(rule.inherited->unseen_keys)},
                         {"first_rows", rule.inherited->first_rows},
                         {"barred", rule.excludes_inherited},
                         {"keeps_folds", rule.keeps_folds}};
  return json;
}

Provenance read_provenance(const Json& json, std::string_view filters) {
  const std::optional<Duplicates> duplicates =
      duplicates_names.find(json.at("twins").get<std::string>());
  if (!duplicates) throw unreadable();
  SplitRule rule{.salt = json.at("salt"),
                 .duplicates = *duplicates,
                 .has_events = json.at("events"),
                 .test = read_key_set(json.at("test")),
                 .validation = read_key_set(json.at("validation"))};
  for (const Json& fold : json.at("folds")) rule.folds.push_back(read_key_set(fold));
  if (json.contains("inherited")) {
    const Json& inherited = json["inherited"];
    rule.inherited = {read_known(inherited.at("trained"), filters),
                      read_key_set(inherited.at("spared")),
                      inherited.value("first_rows", SIZE_MAX)};
    rule.keeps_folds = inherited.value("keeps_folds", false);
    rule.excludes_inherited = inherited.at("barred");
  }
  return {std::move(rule), read_known(json.at("trained"), filters),
          read_known(json.at("validated"), filters)};
}

}  // namespace vnet
