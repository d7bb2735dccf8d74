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

  /// A notice that bears on how far a score can be trusted. Summaries and reports repeat it.
  void finding(const std::string& text) {
    notice(text);
    for (Notes* notes = this; notes != nullptr; notes = notes->parent_) {
      if (std::ranges::count(notes->findings_, text) == 0) notes->findings_.push_back(text);
    }
  }

  /// For work that is done many times: passes each text on to these notes, the first time only.
  [[nodiscard]] Notes without_repeats() {
    Notes once([this](Level level, const std::string& text) {
      std::vector<std::string>& list = level == Level::notice ? notices_ : warnings_;
      if (std::ranges::find(list, text) == list.end()) add(level, list, text);
    });
    once.parent_ = this;
    return once;
  }

  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] const std::vector<std::string>& findings() const { return findings_; }

 private:
  void add(Level level, std::vector<std::string>& list, std::string text) {
    if (listener_) listener_(level, text);
    list.push_back(std::move(text));
  }

  Listener listener_;
  std::vector<std::string> notices_;
  std::vector<std::string> warnings_;
  std::vector<std::string> findings_;
  Notes* parent_ = nullptr;
};

}  // namespace vnet
