#pragma once

#include <cstddef>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// The most common categories of a column get an input each, and the next ones share one.
inline constexpr std::size_t most_categories = 100;
inline constexpr std::size_t most_embedded_categories = 10'000;
inline constexpr std::size_t most_rare_categories = 10'000;
/// A sparse Embedding and a target encoding take more, since their cost does not grow with them.
inline constexpr std::size_t most_sparse_categories = 500'000;

/// A column of more may name people, so a model lists none of its categories that only one row has.
inline constexpr std::size_t most_revealed_categories = 20;

struct FeatureOptions {
  Scale scale{};
  bool case_sensitive = false;
  // A first layer of the type Embedding sets these. With 0, that kind of column is not embedded.
  std::size_t bins = 0;
  std::size_t fewest_embedded_categories = 0;
  bool embeds_sparsely = false;
  bool lists_all_codes =
      false;  ///< Target encodings and the keys of series tell rare categories apart.
  bool has_past =
      false;  ///< The past of a series then tells its level, and no bins of the time do.
  bool flags_marks = false;
  /// In a series only its time gets a calendar. In any other table, every date does.
  bool has_calendar = false;
  std::optional<std::size_t> time_position{};  ///< A split by time goes by this column.
  /// Weighted rows are resampled by their weights, and centres, scales and medians come from these.
  const RowList* weighted_rows = nullptr;
};

/// Looks at no row but those given.
[[nodiscard]] std::vector<Feature> fit_features(const Table& table, const RowList& rows,
                                                const FeatureOptions& options, std::size_t threads,
                                                Notes& notes);

}  // namespace vnet
