#include "vnet/fit/prepare/leak_removal.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {
namespace {

const char* what_it_is(Leak::Kind kind) {
  switch (kind) {
    case Leak::Kind::id:
      return "an id";
    case Leak::Kind::counter:
      return "a counter of the rows";
    case Leak::Kind::copy:
      return "a copy of the target";
    case Leak::Kind::group:
      break;
  }
  return "an id that repeats and settles the target";
}

}  // namespace

bool states_fan_in(const Spec& spec) {
  const auto first = std::ranges::find_if(
      spec.layers, [](const LayerSpec& layer) { return traits_of(layer.type).is_affine(); });
  return first != spec.layers.end() && first->has(traits_of(first->type).fan_in_key);
}

std::vector<Leak> leaks_to_remove(const Table& table, const Targets& targets, const Spec& spec) {
  if (!spec.data.features.empty()) return {};
  std::vector<Leak> leaks =
      find_leaks(table, targets, read_truth(table, targets, spec.data.cells.case_sensitive));
  if (!spec.data.split.is_automatic)
    std::erase_if(leaks, [](const Leak& leak) { return leak.kind == Leak::Kind::group; });
  if (leaks.empty() || !(spec.init_from || states_fan_in(spec))) return leaks;
  const Leak& leak = leaks.front();
  throw Error(Failure::usage,
              fmt::format("column {} is {}, but {} fixes the inputs, so it cannot be left out",
                          quote(leak.column), what_it_is(leak.kind),
                          spec.init_from ? "init_from" : "the first layer's width"),
              fmt::format("{}; if it is a true feature, list the features in data.features",
                          spec.init_from ? "train anew without it"
                                         : "put it in data.ignore, and leave that width out"));
}

void leave_out(std::span<const Leak> leaks, TrainingTable& read, Notes& notes) {
  for (const Leak& leak : leaks) {
    std::erase_if(read.table.columns, [&](const Column& column) {
      return column.role == Role::feature && column.position == leak.position;
    });
    read.left_out.push_back({leak.column, what_it_is(leak.kind)});
    notes.notice({Topic::leak, leak.column},
                 fmt::format("left out {}, which is {}; data.features brings a column back",
                             quote(leak.column), what_it_is(leak.kind)));
  }
  if (leaks.empty() || !read.table.with_role(Role::feature).empty()) return;
  throw Error(Failure::file,
              fmt::format("{} has no column left to learn from, since {} is {}", read.table.source,
                          quote(leaks.front().column), what_it_is(leaks.front().kind)),
              "if it is a true feature, list it in data.features");
}

}  // namespace vnet
