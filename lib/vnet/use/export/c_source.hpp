#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/model/c_precision.hpp"

namespace vnet {

/// C text under construction, in which every file-scope name has one prefix.
class CSource {
 public:
  /// `name` is made fit for an identifier.
  CSource(std::string_view name, CPrecision precision);

  [[nodiscard]] CPrecision precision() const { return precision_; }
  [[nodiscard]] std::size_t real_bytes() const { return precision_ == CPrecision::float64 ? 8 : 4; }

  /// Adds code in which `@` stands for the prefix, `$` for the prefix in capitals, and a backtick
  /// for the suffix that makes a constant or a function of <math.h> one of the type `@real`. A
  /// user's text can come in only through `literal`, which escapes all three.
  void add(std::string_view code);

  /// Defines a constant array under the name `@name`.
  void define(std::string_view type, std::string_view name, std::span<const std::string> items);
  /// Defines a list of texts under the name `@name`, with a null pointer at its end.
  void define_names(std::string_view name, std::span<const std::string> names);
  /// These define an array under a name of their own, and return that, or `0` for an empty one.
  std::string array(std::string_view type, std::size_t item_bytes,
                    std::span<const std::string> items);
  std::string array(std::span<const float> values);
  std::string array(std::span<const double> values);

  /// The size of those arrays, on a chip with pointers of 32 bits.
  [[nodiscard]] std::size_t array_bytes() const { return array_bytes_; }

  /// A constant of the type `@real`.
  [[nodiscard]] std::string real(double value) const;
  [[nodiscard]] std::vector<std::string> reals(std::span<const double> values) const;
  [[nodiscard]] static std::string literal(float value);
  static std::string literal(double) = delete;
  [[nodiscard]] static std::string literal(std::string_view text);

  /// Removes each function that nothing calls and whose name is not among the `public_names`.
  void drop_unused_functions(std::span<const std::string_view> public_names);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  CPrecision precision_;
  std::string prefix_;
  std::string capitals_;
  std::string text_;
  std::size_t arrays_ = 0;
  std::size_t array_bytes_ = 0;
};

template <class Range>
[[nodiscard]] std::vector<std::string> c_literals(const Range& values) {
  std::vector<std::string> literals;
  literals.reserve(values.size());
  for (const auto& value : values) literals.push_back(CSource::literal(value));
  return literals;
}

}  // namespace vnet
