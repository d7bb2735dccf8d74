#include "vnet/spec/layer_spec.hpp"

#include <algorithm>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"

namespace vnet {

const LayerSpec::Entry* LayerSpec::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &*found;
}

bool LayerSpec::written(std::string_view key) const {
  const Entry* const entry = find(key);
  return entry != nullptr && entry->written;
}

const Setting& LayerSpec::at(std::string_view key) const {
  if (const Entry* const entry = find(key)) return entry->value;
  throw Error(Failure::usage, type + " has no value for " + quote(key),
              "register the key as required or with a default");
}

std::uint64_t LayerSpec::whole(std::string_view key) const {
  return std::get<std::uint64_t>(at(key));
}

double LayerSpec::number(std::string_view key) const {
  const Setting& value = at(key);
  return std::holds_alternative<double>(value) ? std::get<double>(value)
                                               : static_cast<double>(whole(key));
}

const std::string& LayerSpec::text(std::string_view key) const {
  return std::get<std::string>(at(key));
}

}  // namespace vnet
