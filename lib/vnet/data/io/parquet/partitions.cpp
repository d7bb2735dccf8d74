#include "vnet/data/io/parquet/partitions.hpp"

#include <charconv>
#include <map>
#include <set>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = 0;
    const bool is_escape =
        text.size() >= 3 && text.front() == '%' &&
        std::from_chars(text.begin() + 1, text.begin() + 3, byte, 16).ptr == text.begin() + 3;
    decoded += is_escape ? static_cast<char>(byte) : text.front();
    if (is_escape) text.remove_prefix(2);
  }
  return decoded;
}

}  // namespace

std::vector<PartitionValue> partition_values(const Path& file) {
  std::vector<PartitionValue> values;
  for (const Path& folder : file.parent_path()) {
    const std::string name = folder.string();
    const std::size_t equals = name.find('=');
    if (equals == 0 || equals == std::string::npos) continue;
    const std::string text = percent_decoded(name.substr(equals + 1));
    values.push_back({composed(percent_decoded(name.substr(0, equals))),
                      text == "__HIVE_DEFAULT_PARTITION__" ? "" : text});
  }
  return values;
}

std::vector<std::string> varying_partitions(std::span<const Path> files) {
  std::map<std::string, std::set<std::string>> texts_by_name;
  for (const Path& file : files) {
    for (const auto& [name, text] : partition_values(file)) texts_by_name[name].insert(text);
  }
  std::vector<std::string> names;
  for (const auto& [name, texts] : texts_by_name) {
    if (texts.size() > 1) names.push_back(name);
  }
  return names;
}

}  // namespace vnet
