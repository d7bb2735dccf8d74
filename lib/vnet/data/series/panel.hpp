#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "vnet/data/series/mixture.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {

/// The past of one target in every series. Its values are on the scale of the encoded target.
struct TargetPast {
  /// A baseline of means is at least this share of its spread, so that it has a logarithm.
  static constexpr double least_mean = 0.05;
  /// The last inputs are the baseline and its spread, which bypass the network.
  static constexpr std::size_t frame_inputs = 2;

  Smoothing smoothing;
  bool is_logarithmic = false;  ///< Whether the network gives the logarithm of a mean.
  Scaling typical{};            ///< The mean and the deviation of all series' values.
  Mixture mixture{smoothing};
  std::vector<Summary> summaries{};  ///< There is one for each series.
  std::vector<Outlook> outlooks{};   ///< They follow from those. One more serves unknown series.

  /// Works the outlooks out anew, after a change to anything above.
  void refresh();
  [[nodiscard]] Outlook outlook_for(const Summary& summary) const;

  /// The terms that the network sees. More of the levels would only let it learn rows by heart.
  [[nodiscard]] std::span<const std::size_t> shown_terms() const;
  /// After those come the traits, the lead, the baseline over its spread, and the frame.
  [[nodiscard]] std::size_t width() const {
    return shown_terms().size() + known_before_frame() + frame_inputs;
  }
  /// The input that says whether the series is known stands so far before the frame.
  [[nodiscard]] static constexpr std::size_t known_before_frame() {
    return of_outlook::trait_count + 2;
  }
  /// Writes `width` inputs, and allocates nothing.
  void encode(const Outlook& outlook, double step, float* inputs) const;
};

/// A second column of the time, such as the month beside a year.
struct TimePart {
  std::size_t feature;
  double factor = 1, first = 0;   ///< A number adds `factor * (number - first)` to the time.
  std::vector<double> by_code{};  ///< A category adds this.

  [[nodiscard]] double offset(double value) const {
    if (by_code.empty()) return factor * (value - first);
    return value >= 0 && value < static_cast<double>(by_code.size())
               ? by_code[static_cast<std::size_t>(value)]
               : 0;
  }
};

/// One of the features that together tell the series apart.
struct SeriesKey {
  std::size_t feature;
  double factor = 1;  ///< It makes whole numbers of the values, as it does of times of day.
  std::vector<double> levels{};  ///< The whole numbers that the series have, in rising order.

  [[nodiscard]] double whole(double value) const { return std::floor(value * factor + 0.5); }
  /// An unknown value gets the index after the last.
  [[nodiscard]] std::size_t level_of(double value) const;
};

/// The series of a table, and their past. A row's values are its features' numbers and codes.
class Panel {
 public:
  std::size_t time = 0;  ///< The index of the feature.
  std::optional<TimePart> finer_time{};
  std::vector<SeriesKey> keys{};
  std::vector<std::size_t> constants{};  ///< These features never change within a series.
  /// Each series has the values of its keys, and then those of its constants.
  std::vector<std::vector<double>> series{};
  std::vector<TargetPast> targets{};

  /// Must follow a change to `series`. It gives new ones an empty summary, and no outlook yet.
  void index_series();

  [[nodiscard]] const Clock& clock() const { return targets.front().smoothing.clock; }
  [[nodiscard]] std::size_t horizon() const { return targets.front().smoothing.horizon; }
  [[nodiscard]] std::size_t width() const { return targets.size() * targets.front().width(); }
  /// The features of the time and the keys.
  [[nodiscard]] std::vector<std::size_t> features() const;

  /// `value_of` gives a row's value for the index of a feature.
  [[nodiscard]] double step_of(const auto& value_of) const {
    return clock().step_of<double>(
        value_of(time) + (finer_time ? finer_time->offset(value_of(finer_time->feature)) : 0));
  }
  /// An unknown series gets the index after the last.
  [[nodiscard]] std::size_t series_of(const auto& value_of) const {
    const double id = id_of([&](std::size_t key) { return value_of(keys[key].feature); });
    const auto found = std::ranges::lower_bound(ids_, id);
    return found != ids_.end() && *found == id ? order_[found - ids_.begin()] : series.size();
  }

  /// An id has the keys' levels as its digits. These are in rising order.
  [[nodiscard]] const std::vector<double>& ids() const { return ids_; }
  /// The series of each id.
  [[nodiscard]] const std::vector<std::uint32_t>& order() const { return order_; }

 private:
  [[nodiscard]] double id_of(const auto& value_of_key) const {
    double id = 0;
    for (std::size_t i = 0; i < keys.size(); ++i)
      id = id * static_cast<double>(keys[i].levels.size() + 1) +
           static_cast<double>(keys[i].level_of(value_of_key(i)));
    return id;
  }

  std::vector<double> ids_;
  std::vector<std::uint32_t> order_;
};

}  // namespace vnet
