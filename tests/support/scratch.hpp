#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/files.hpp"

namespace vnet::test {

using Words = std::vector<std::string>;

/// A path within the source tree.
[[nodiscard]] std::string source_path(const std::string& relative);
[[nodiscard]] std::string contents(const Path& file);
[[nodiscard]] std::string gzipped(std::string_view bytes);
[[nodiscard]] std::string replaced(std::string text, std::string_view from, std::string_view to);
[[nodiscard]] Words lines_of(const std::string& text);

/// A fixture: a new empty folder, which is the working directory while the test runs.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// The names in it, sorted, hidden ones too.
  [[nodiscard]] Words files() const;

 private:
  Path previous_;
  Path folder_;
};

/// Checks that the text holds each of the parts.
void check_mentions(std::string_view text, const Words& parts);

/// Checks that the action throws this kind of Error, with a hint and these parts in its text.
void check_refused(Failure failure, const Words& parts, const std::function<void()>& action);

}  // namespace vnet::test
