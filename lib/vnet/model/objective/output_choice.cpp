#include "vnet/model/objective/output_choice.hpp"

#include "vnet/core/error.hpp"
#include "vnet/core/row_list.hpp"
#include "vnet/core/text.hpp"

namespace vnet {

std::optional<std::size_t> explained_output(const Targets& targets,
                                            const std::optional<std::string>& name) {
  const std::vector<std::string> names = targets.output_names();
  if (name) {
    if (!targets.classes.empty()) return find_class(targets, *name, "--class");
    if (const auto found = std::ranges::find(names, *name); found != names.end())
      return found - names.begin();
    throw Error(Failure::usage, "--class " + quote(*name) + " is not a target of the model",
                suggest(*name, names));
  }
  if (targets.strata() > 1) return targets.positive_class();
  if (targets.point_width() == 1) return 0;
  throw Error(Failure::usage,
              "the model has " + counted(targets.point_width(), "target") +
                  ", and an explanation is of one",
              "pass --class with one of " + quote_list(names));
}

std::vector<std::size_t> differentiated_outputs(const Targets& targets,
                                                const std::optional<std::string>& name) {
  if (!name && !targets.picks_one_class()) {
    const RowList all = all_rows(targets.point_width());
    return {all.begin(), all.end()};
  }
  if (const std::optional<std::size_t> output = explained_output(targets, name)) return {*output};
  throw Error(
      Failure::usage,
      "the model has " + counted(targets.strata(), "class") + ", and derivatives are of one",
      "pass --class with one of " + quote_list(targets.classes));
}

std::string derivative_prefix(const Targets& targets, std::size_t output) {
  const bool has_several = !targets.picks_one_class() && targets.columns.size() > 1;
  return has_several ? "d_" + targets.columns[output].name + '_' : "d_";
}

}  // namespace vnet
