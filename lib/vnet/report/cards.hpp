#pragma once

#include <span>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/fit/blend.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/use/evaluate/importance.hpp"

namespace vnet {

// The parts that the pages of all commands share.

/// The model's name, whether its gates passed, the markup `about`, and a tile for each score.
[[nodiscard]] std::string page_header(std::string_view model_name,
                                      std::span<const Verdict> verdicts, std::string_view about,
                                      const Scores& tiles);
[[nodiscard]] std::string gates_card(std::span<const Verdict> verdicts);
/// The warnings and the findings.
[[nodiscard]] std::string notes_cards(const Notes& notes);
/// A table of plain text, whose first row is its heads.
[[nodiscard]] std::string text_table(Grid grid);

// The parts of a model's report that have files of their own.

/// The curves of a lone network's epochs. `best_epoch` is the one that early stopping chose.
[[nodiscard]] std::string history_cards(std::span<const Epoch> history,
                                        std::optional<std::size_t> best_epoch);
/// How the members of an ensemble improved, and whether they had epochs enough.
[[nodiscard]] std::string ensemble_cards(const Blend& blend, const Members& networks,
                                         const Targets& targets);

/// Shows how predictions meet the truth: confusion, ROC, precision against recall and calibration,
/// or predicted against actual; and the gains by tenths.
[[nodiscard]] std::string prediction_cards(const Evaluation& evaluation);

/// The Shapley values of some rows for the most important columns: all at a glance, and each
/// leading column's against its value. Empty for images, and for a model without a profile.
[[nodiscard]] std::string effect_cards(Runner& runner, const Rows& rows,
                                       const Importances& importances);

/// For a model of square images: the pixels' importance as a picture, and its commonest mistakes.
[[nodiscard]] std::string image_cards(Runner& runner, const Rows& rows,
                                      const Importances& importances);

}  // namespace vnet
