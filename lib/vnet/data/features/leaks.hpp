#pragma once

#include <string>
#include <vector>

#include "vnet/data/targets/truth.hpp"

namespace vnet {

/// A column by which held-out rows would be told their own targets.
struct Leak {
  enum class Kind : std::uint8_t {
    id,       ///< Named so, with nearly every number different.
    counter,  ///< Of the rows, which tells where in a sorted file a row stood.
    copy,     ///< Of a target, or of its classes under other names.
    group,    ///< Named like an id, and each of its values has several rows and one target.
  };

  Kind kind;
  std::string column;
  std::size_t position;
};

/// Among the table's features, but for a column of `data.split`.
[[nodiscard]] std::vector<Leak> find_leaks(const Table& table, const Targets& targets,
                                           const Truth& truth);

/// Says so of each feature that settles a target by itself. It may well be known in time.
void note_decisive_columns(const Table& table, Notes& notes);

[[nodiscard]] bool is_named_like_an_id(const std::string& name);

}  // namespace vnet
