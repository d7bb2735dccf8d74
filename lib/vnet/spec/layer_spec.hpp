#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace vnet {

/// The value of one key of a layer. Whole numbers are kept exact, for seeds.
using Setting = std::variant<bool, std::uint64_t, double, std::string>;

/// One checked entry of a config's `layers`, with the defaults of its type filled in.
struct LayerSpec {
  struct Entry {
    std::string key;
    Setting value;
    bool written;  ///< False for a default.
  };

  std::string type;
  std::vector<Entry> entries{};
  std::vector<LayerSpec> layers{};  ///< Of a layer that holds others.

  [[nodiscard]] const Entry* find(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] bool written(std::string_view key) const;
  [[nodiscard]] bool flag_or(std::string_view key, bool if_absent) const {
    return has(key) ? flag(key) : if_absent;
  }

  // These are for keys that are required or have a default, or after `has`.
  [[nodiscard]] const Setting& at(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const { return std::get<bool>(at(key)); }
  [[nodiscard]] std::uint64_t whole(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] const std::string& text(std::string_view key) const;
};

}  // namespace vnet
