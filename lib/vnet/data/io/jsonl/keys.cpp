#include "vnet/data/io/jsonl/keys.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/csv/row_checks.hpp"

namespace vnet {

void KeyTally::add(const JsonLine& line) {
  ++rows_;
  line.visit([&](std::string_view key, const JsonValue& value) {
    auto known = uses_.find(key);
    if (known == uses_.end()) {
      known = uses_.emplace(keys_.emplace_back(key), Uses{}).first;
      folded_.insert(case_folded(key));
    }
    Uses& uses = known->second;
    ++uses.rows;
    if (value.type == JsonValue::Type::nested) uses.has_objects = true;
    if (value.type == JsonValue::Type::list) uses.has_lists = true;
    if (value.type == JsonValue::Type::integer || value.type == JsonValue::Type::real)
      has_numbers_ = uses.has_numbers = true;
    if (keys_.size() > limits::columns) throw csv::too_many_columns(line.heading.source);
  });
}

bool KeyTally::has(const std::string& name) const { return folded_.contains(case_folded(name)); }

std::size_t KeyTally::most_rows_of_a_rare_key() const {
  constexpr std::size_t cells_for_a_value = 100;
  std::vector<std::size_t> counts;
  for (const auto& [key, uses] : uses_) counts.push_back(uses.rows);
  std::ranges::sort(counts, std::greater{});
  const std::size_t values = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  const std::size_t affordable = cells_for_a_value * values / std::max<std::size_t>(rows_, 1);
  return affordable < counts.size() ? counts[affordable] : 0;
}

KeyTally::Sorted KeyTally::sorted(std::span<const std::string> requested) const {
  const std::size_t rare_rows = most_rows_of_a_rare_key();
  std::unordered_set<std::string> names;
  std::vector<std::string> patterns;
  for (const std::string& name : requested) {
    names.insert(case_folded(name));
    if (name.find('*') != std::string::npos) patterns.push_back(case_folded(name));
  }
  const auto is_requested = [&](const std::string& key) {
    return names.contains(key) || std::ranges::any_of(patterns, [&](const auto& pattern) {
             return matches(pattern, key);
           });
  };
  Sorted sorted;
  for (const std::string& key : keys_) {
    const Uses& uses = uses_.at(key);
    const bool is_rare = uses.rows <= rare_rows && !is_requested(case_folded(key));
    const bool is_nested = uses.has_objects || (uses.has_lists && uses.has_numbers);
    (is_nested ? sorted.nested : is_rare ? sorted.rare : sorted.columns).push_back(key);
  }
  return sorted;
}

}  // namespace vnet
