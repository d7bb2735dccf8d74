#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace vnet {

/// Collects what a run has to tell its user, since the library itself never prints.
class Notes {
 public:
  enum class Level : std::uint8_t {
    notice,   ///< A choice that was made for the user and is probably right.
    warning,  ///< Probably a mistake; fails a strict run.
  };
  using Listener = std::function<void(Level, const std::string&)>;

  Notes() = default;
  explicit Notes(Listener listener) : listener_(std::move(listener)) {}

  void notice(std::string text) { add(Level::notice, notices_, std::move(text)); }
  void warn(std::string text) { add(Level::warning, warnings_, std::move(text)); }

  /// For work that is done many times: passes each text on to these notes, the first time only.
  [[nodiscard]] Notes without_repeats() {
    return Notes([this](Level level, const std::string& text) {
      std::vector<std::string>& list = level == Level::notice ? notices_ : warnings_;
      if (std::ranges::find(list, text) == list.end()) add(level, list, text);
    });
  }

  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void add(Level level, std::vector<std::string>& list, std::string text) {
    if (listener_) listener_(level, text);
    list.push_back(std::move(text));
  }

  Listener listener_;
  std::vector<std::string> notices_;
  std::vector<std::string> warnings_;
};

}  // namespace vnet
