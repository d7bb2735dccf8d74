#pragma once

#include <cstdint>
#include <functional>

#include "vnet/core/notes.hpp"
#include "vnet/data/schema/schema.hpp"
#include "vnet/data/targets/targets.hpp"

namespace vnet {

/// What keeps a network from doing without one of its inputs.
enum class FixedInputs : std::uint8_t { no, by_width, by_weights };

struct SchemaJob {
  const DataSpec& data;
  /// What the targets of a typed table are also depends on the network, which is unknown here.
  std::function<Targets(const Table&)> targets_of;
  bool has_recipe;  ///< Whether the recipe will make the layers.
  FixedInputs fixed_inputs;
  std::uint64_t seed;
  std::size_t threads;
};

/// Completes the schema that a config states, by the rules in rules.cpp. The table comes as it was
/// read. It is left typed, and with only the columns that the schema has a use for.
[[nodiscard]] Schema infer_schema(Table& table, Schema stated, const SchemaJob& job, Notes& notes);

/// Refuses a leak among the inputs of a trained model, which cannot leave it out.
void refuse_leaks(const Table& table, const Schema& schema, const Targets& targets,
                  const DataSpec& data);

}  // namespace vnet
