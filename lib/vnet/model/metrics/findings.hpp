#pragma once

#include <string_view>

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

// What scores say about themselves, beyond their values.

[[nodiscard]] constexpr bool are_many_duplicates(double duplicates, double rows) {
  return duplicates >= 5 && 10 * duplicates >= rows;
}

/// Says so if many of the rows have a duplicate in training, with the score on the others. `rows`
/// names them, as in `test rows`.
void note_duplicates(const Evaluation& evaluation, std::string_view rows, Notes& notes);

/// Whether the predictions are worth no more than the naive one, as far as these rows can tell.
[[nodiscard]] bool is_no_better_than_naive(const Evaluation& evaluation);

/// For two classes: whether none of the rows is positive, so that recall and its like mean nothing.
[[nodiscard]] bool lacks_positives(const Targets& targets, const Rows& rows);

}  // namespace vnet
