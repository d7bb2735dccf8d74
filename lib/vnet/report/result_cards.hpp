#pragma once

#include <span>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/report/score_grid.hpp"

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

}  // namespace vnet
