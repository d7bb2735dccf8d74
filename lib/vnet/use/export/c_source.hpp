#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vnet {

/// C text under construction, in which every file-scope name has one prefix.
class CSource {
 public:
  /// `name` is made fit for an identifier.
  explicit CSource(std::string_view name);

  /// Adds code in which `@` stands for the prefix and `$` for the prefix in capitals. A user's
  /// text can come in only through `literal`, which escapes both.
  void add(std::string_view code);

  /// Defines a constant array under the name `@name`.
  void define(std::string_view type, std::string_view name, std::span<const std::string> items);
  /// These define an array under a name of their own, and return that, or `0` for an empty one.
  std::string array(std::string_view type, std::span<const std::string> items);
  std::string array(std::span<const float> values);
  std::string array(std::span<const double> values);

  [[nodiscard]] static std::string literal(float value);
  [[nodiscard]] static std::string literal(double value);
  [[nodiscard]] static std::string literal(std::string_view text);

  /// Removes each function that nothing calls and whose name is not among the `public_names`.
  void drop_unused_functions(std::span<const std::string_view> public_names);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string prefix_;
  std::string capitals_;
  std::string text_;
  std::size_t arrays_ = 0;
};

template <class Range>
[[nodiscard]] std::vector<std::string> c_literals(const Range& values) {
  std::vector<std::string> literals;
  literals.reserve(values.size());
  for (const auto& value : values) literals.push_back(CSource::literal(value));
  return literals;
}

}  // namespace vnet
