#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/direction.hpp"
#include "vnet/data/features/blocks.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"

// All that is fitted to the training rows outside the network. A model keeps it, so that scoring
// guesses nothing again.
namespace vnet {

/// A trend through the whole range leaves the network only the rest to learn.
enum class TrendExtent : std::uint8_t { beyond_range, whole_range };

/// One column of the file, or one part of a list: what training saw in it, and the blocks of inputs
/// that it becomes.
struct Feature {
  std::string name;
  std::size_t position = 0;
  ColumnKind kind = ColumnKind::number;
  Notation notation{};  ///< How the training file wrote its cells.
  ListPart part{};

  // Numbers and dates have these.
  double fill = 0;  ///< The median, which stands in for a missing value.
  double lowest = 0, highest = 0;
  /// Where a new row of the same kind could lie. The model of an earlier release lacks it.
  std::optional<std::pair<double, double>> plausible{};
  bool is_series_time = false;
  Direction direction = Direction::free;  ///< How the prediction must move as this number rises.

  // Categories have these. A category's code is its place in `categories`, or after those in
  // `rare`, which all share the last level.
  std::vector<std::string> categories{};  ///< The empty text stands for a missing value.
  std::vector<std::string> rare{};
  std::vector<std::string> spellings{};  ///< Further ways to write them, which exports accept.

  /// At most one of each type, in the order of `InputBlock`.
  std::vector<InputBlock> blocks{};

  /// Adds a block, or replaces the one of its type.
  void set(InputBlock added);
  /// The block of a type, or null.
  template <class Wanted>
  [[nodiscard]] const Wanted* find() const {
    for (const InputBlock& any : blocks) {
      if (const auto* const found = std::get_if<Wanted>(&any)) return found;
    }
    return nullptr;
  }
  /// A copy of the block of a type, or else one with that type's defaults.
  template <class Wanted>
  [[nodiscard]] Wanted get() const {
    const auto* const found = find<Wanted>();
    return found != nullptr ? *found : Wanted{};
  }

  /// Without edges, the feature has no bins.
  void set_bin_edges(std::vector<double> edges);
  /// Chooses between a lookup and a one-hot encoding of the categories that it has now.
  void set_embedded(bool embedded);
  /// Makes it monotone. A number then has no codes, which follow no order.
  void set_direction(Direction given);
  /// Makes the scaled number stop at the ends of the training range.
  void clamp_to_range();
  /// Gives a scaled quantity that varies its second input.
  void add_unsquashed();
  /// Carries the clamped number on beyond its range, with these slopes for each range's length.
  void set_trend(double slope_below, double slope_above, TrendExtent extent);

  /// The name of the source's column that it is read from.
  [[nodiscard]] const std::string& source_name() const {
    return part.shares_cell() ? part.list->name : name;
  }
  /// The name of what users take for its column. That is also one for all elements of an array.
  [[nodiscard]] const std::string& column_name() const { return part ? part.list->name : name; }
  [[nodiscard]] ColumnKind column_kind() const { return part ? part.list->kind : kind; }

  [[nodiscard]] bool is_quantity() const { return kind_traits(kind).is_quantity; }
  [[nodiscard]] bool is_time() const { return kind_traits(kind).is_time; }
  [[nodiscard]] bool is_numeric() const { return is_quantity() || is_time(); }
  [[nodiscard]] bool is_categorical() const { return kind_traits(kind).is_categorical; }
  [[nodiscard]] bool is_text() const { return kind_traits(kind).is_text; }
  [[nodiscard]] bool is_exposure() const { return find<block::LogExposure>() != nullptr; }
  [[nodiscard]] bool is_embedded() const { return find<block::Lookup>() != nullptr; }
  [[nodiscard]] bool has_trend() const { return find<block::Trend>() != nullptr; }
  [[nodiscard]] bool flags_gaps() const { return find<block::GapFlag>() != nullptr; }
  [[nodiscard]] std::vector<std::string> flagged_marks() const { return get<block::Marks>().marks; }
  [[nodiscard]] std::vector<double> bin_edges() const { return get<block::Bins>().edges; }
  [[nodiscard]] const TextModel& text_model() const { return *find<block::Text>()->model; }
  [[nodiscard]] Scaling input_scaling() const {
    return is_exposure() ? Scaling{0, get<block::LogExposure>().unit}
                         : get<block::Scaled>().scaling;
  }
  /// The index of a cell's mark, or -1 if it has no flag.
  [[nodiscard]] int flag_of(std::string_view mark) const {
    const auto* const marks = find<block::Marks>();
    return marks != nullptr ? marks->flag_of(mark) : -1;
  }
  /// The count of its categories, or of the numbers that it also reads as codes.
  [[nodiscard]] std::size_t codes() const {
    const auto* const numbers = find<block::Codes>();
    return numbers != nullptr ? numbers->values.size() : categories.size() + rare.size();
  }
  [[nodiscard]] std::size_t levels() const { return categories.size() + (rare.empty() ? 0 : 1); }
  [[nodiscard]] std::size_t width() const;

  /// Beyond these, a number is far from all that training saw: by twice their range.
  [[nodiscard]] std::pair<double, double> usual_bounds() const;
  /// Beyond these, a number is flagged.
  [[nodiscard]] std::pair<double, double> plausible_bounds() const;
  /// Whether training never saw the like of a number or a code, or of a gap.
  [[nodiscard]] bool finds_unusual(double value) const;
};

/// What users take for one column: a feature, or all parts of a list.
struct InputColumn {
  std::string name;
  std::size_t first, count;  ///< These are its features.
};

[[nodiscard]] std::vector<InputColumn> input_columns(std::span<const Feature> features);

/// Writes a number or a date for people.
[[nodiscard]] std::string value_text(const Feature& feature, double value);

struct Preprocessing {
  std::size_t file_columns = 0;  ///< The training file's width, for matching by position.
  bool case_sensitive = false;
  bool takes_images = false;
  std::vector<Feature> features{};
  /// Blocks that name their `features`, since they may read several. Their inputs come last.
  std::vector<InputBlock> joint_blocks{};
  Targets targets{};
  /// A histogram of the training rows for each feature, or one for all pixels. An old model may
  /// have none.
  std::vector<Histogram> profile{};
  /// Made-up rows that explanations compare with, as a number or a code for each feature.
  std::vector<std::vector<double>> background{};

  [[nodiscard]] bool has_text() const { return std::ranges::any_of(features, &Feature::is_text); }
  [[nodiscard]] std::size_t count_target_encodings() const;
  void remove_target_encodings();
  /// The series whose past the network forecasts from, or null.
  [[nodiscard]] const Panel* panel() const;
  /// Adds or replaces the block that reads it, which is the first of the joint ones.
  void set_panel(Panel given);
  /// The network's fan-in.
  [[nodiscard]] std::size_t width() const;
};

}  // namespace vnet
