#pragma once

#include <span>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/report/score_grid.hpp"

namespace vnet {

// The parts that the pages of all commands share.

/// Says whether the gates passed; empty if there are none.
[[nodiscard]] std::string verdict_badge(std::span<const Verdict> verdicts);
[[nodiscard]] std::string gates_card(std::span<const Verdict> verdicts);
/// The warnings and the findings.
[[nodiscard]] std::string notes_cards(const Notes& notes);
/// A table of plain text, whose first row is its heads.
[[nodiscard]] std::string text_table(Grid grid);

}  // namespace vnet
