#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "vnet/core/notes.hpp"
#include "vnet/data/schema/probe.hpp"
#include "vnet/data/schema/schema.hpp"

namespace vnet {

/// All that a rule may look at. It takes targets only from `truth` and from probes, which hide
/// those of test rows.
struct RuleInput {
  const Table& table;    ///< It is as the earlier rules have left it.
  const DataSpec& data;  ///< It has the split that they have chosen.
  const Targets& targets;
  const Truth& truth;      ///< A hidden target is NaN, as a missing one is.
  std::size_t shown_rows;  ///< So many rows are not hidden.
  const Probe& probe;      ///< It is empty unless the rule needs the recipe and sees training rows.
  bool has_fixed_inputs;   ///< Whether the network may count on every column.

  [[nodiscard]] bool splits_by(const Column& column) const;
};

/// A test of one feature, and what becomes of the features that pass it.
struct Rule {
  enum class Sees : std::uint8_t {
    cells,            ///< The columns have no kinds yet, and there are no targets.
    all_targets,      ///< No row is held out yet, so the rule must choose no encoding by them.
    training_targets  ///< The split is chosen.
  };

  Sees sees;
  bool (*applies)(const Column&, const RuleInput&);
  std::string_view reason;  ///< It completes "the column is".

  /// Only a rule that sees cells can make a column one of numbers or of dates.
  std::optional<ColumnKind> kind{};
  bool also_codes = false;
  std::string_view date_format{};
  std::optional<SplitSpec::By> split{};
  bool leaves_out = false;

  /// A column that the config names so firmly is neither left out nor split by.
  std::optional<Naming> yields_to = Naming::in_full;
  bool needs_recipe = false;  ///< It changes a column's inputs, so a config's own layers stop it.
  /// A network whose inputs are fixed may count on the column, so the run is refused instead.
  bool refuses_fixed_inputs = false;

  Topic topic = Topic::reading;
  /// `{0}` stands for the columns. Without a note, a rule that leaves columns out gives its reason.
  std::string_view note{};
};

/// In the order in which they are applied.
[[nodiscard]] std::span<const Rule> schema_rules();

}  // namespace vnet
