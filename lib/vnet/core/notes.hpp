#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vnet/core/names.hpp"

namespace vnet {

/// What a finding is about.
enum class Topic : std::uint8_t {
  layout,           ///< Where a file's table is, and what its columns are called.
  reading,          ///< What a column's cells were taken for.
  left_out,         ///< Columns that are not learned from.
  leak,             ///< A column that gives the target away.
  unusual_values,   ///< That training never saw the like of.
  missing_targets,  ///< Rows that are left out for that.
  extreme_targets,  ///< A few wild values, or a long tail.
  rare_classes,
  held_out_rows,
  duplicates,
  no_skill,  ///< A model that is no better than the naive prediction.
  network,
  settings,
  parent,  ///< What is taken over from `init_from`.
  resources,
  checkpoint,
  time_budget,
  output,
};
inline constexpr Names<Topic, 18> topic_names{
    {"layout", "reading", "left_out", "leak", "unusual_values", "missing_targets",
     "extreme_targets", "rare_classes", "held_out_rows", "duplicates", "no_skill", "network",
     "settings", "parent", "resources", "checkpoint", "time_budget", "output"}};

/// Is told of long work: its phase, and the share of that which is done. It may throw to stop it.
using ProgressHook = std::function<void(std::string_view phase, double share)>;

/// Collects what a run has to tell its user, since the library itself never prints. Whatever is
/// found again, as in each fold, is told once.
class Notes {
 public:
  enum class Level : std::uint8_t {
    notice,   ///< What vnet did, or something that makes no result wrong.
    warning,  ///< Probably a mistake; fails a strict run.
  };
  using Listener = std::function<void(Level, const std::string&)>;

  struct About {
    Topic topic;
    std::string column{};  ///< Empty unless it is about one.

    bool operator==(const About&) const = default;
  };

  struct Finding {
    About about;
    Level level;
    std::string text;
    bool is_caveat = false;  ///< Bears on what a score means, so summaries and reports repeat it.

    bool operator==(const Finding&) const = default;
  };

  Notes() = default;
  explicit Notes(Listener listener) : listener_(std::move(listener)) {}

  void notice(About about, std::string text) {
    add({std::move(about), Level::notice, std::move(text)});
  }
  void caveat(About about, std::string text) {
    add({std::move(about), Level::notice, std::move(text), true});
  }
  void warn(About about, std::string text) {
    add({std::move(about), Level::warning, std::move(text)});
  }

  void add(Finding finding) {
    if (std::ranges::count(all_, finding) > 0) return;
    if (listener_) listener_(finding.level, finding.text);
    all_.push_back(std::move(finding));
  }

  [[nodiscard]] const std::vector<Finding>& all() const { return all_; }
  [[nodiscard]] bool has(Topic topic) const {
    return std::ranges::any_of(all_, [&](const Finding& one) { return one.about.topic == topic; });
  }
  [[nodiscard]] std::vector<std::string> notices() const {
    return texts(&Finding::level, Level::notice);
  }
  [[nodiscard]] std::vector<std::string> warnings() const {
    return texts(&Finding::level, Level::warning);
  }
  [[nodiscard]] std::vector<std::string> caveats() const {
    return texts(&Finding::is_caveat, true);
  }

  /// Hears how far the reading and scoring of rows have come, unless it is empty.
  ProgressHook progress;

 private:
  template <class Value>
  [[nodiscard]] std::vector<std::string> texts(Value Finding::* field, Value wanted) const {
    std::vector<std::string> found;
    for (const Finding& finding : all_) {
      if (finding.*field == wanted) found.push_back(finding.text);
    }
    return found;
  }

  Listener listener_;
  std::vector<Finding> all_;
};

}  // namespace vnet
