#include "vnet/objective/targets.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/table/categories.hpp"
#include "vnet/table/numbers.hpp"

namespace vnet {
namespace {

std::vector<std::string> find_labels(const Column& column, bool case_sensitive, Notes& notes) {
  std::vector<std::string> labels;
  if (column.kind == ColumnKind::number) {
    for (const double value : distinct_numbers(column, limits::classes))
      labels.push_back(number_text(value));
    return labels;
  }
  const std::vector<Category> categories =
      count_categories(column, all_rows(column.cells.size()), case_sensitive);
  note_spellings(column.name, categories, notes);
  for (const Category& category : categories) {
    if (!category.spelling.empty()) labels.push_back(category.spelling);
  }
  std::ranges::sort(labels);
  const auto as_number = [](const std::string& label) { return plain_number(label); };
  if (std::ranges::all_of(labels,
                          [&](const auto& label) { return as_number(label).has_value(); })) {
    std::ranges::stable_sort(labels, {}, as_number);
  }
  return labels;
}

void check_classes(const Table& table, const Column& column,
                   const std::vector<std::string>& classes) {
  const std::string place = fmt::format("{}: the target {}", table.source, quote(column.name));
  if (classes.size() < 2) {
    throw Error(
        Failure::file,
        classes.empty() ? place + " is missing in every row"
                        : fmt::format("{} has only one class, {}", place, quote(classes.front())),
        "a classifier needs rows of at least two classes; check that this is the right column");
  }
  if (classes.size() > limits::classes) {
    throw Error(Failure::file,
                fmt::format("{} has more than {}", place, counted(limits::classes, "class")),
                "check that this is the right column; for a quantity, pass --task regression");
  }
}

}  // namespace

std::vector<std::string> Targets::names() const {
  std::vector<std::string> all;
  for (const Target& column : columns) all.push_back(column.name);
  return all;
}

Targets describe_targets(const Table& table, TargetForm form, const DataSpec& data, Notes& notes) {
  Targets targets;
  targets.form = form;
  targets.logarithmic = data.log_target;
  const std::vector<const Column*> columns = table.with_role(Role::target);
  for (const Column* column : columns) {
    targets.columns.push_back(
        {column->name, column->position, column->kind.value_or(ColumnKind::number)});
    if (form == TargetForm::one_hot || form == TargetForm::multi_label)
      targets.classes.push_back(column->name);
  }
  if (form == TargetForm::label) {
    targets.classes = find_labels(*columns.front(), data.cells.case_sensitive, notes);
    check_classes(table, *columns.front(), targets.classes);
  }
  return targets;
}

std::size_t find_class(const Targets& targets, const std::string& label, const std::string& key) {
  for (const bool case_sensitive : {true, false}) {
    for (std::size_t i = 0; i < targets.classes.size(); ++i) {
      if (category_key(targets.classes[i], case_sensitive) == category_key(label, case_sensitive))
        return i;
    }
  }
  throw Error(Failure::usage, fmt::format("{}: there is no class {}", key, quote(label)),
              suggest(label, targets.classes));
}

}  // namespace vnet
