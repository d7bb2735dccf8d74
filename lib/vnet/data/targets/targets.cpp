#include "vnet/data/targets/targets.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/math.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

bool is_integer_text(const std::string& label) {
  return label.find_first_not_of("-0123456789") == std::string::npos;
}

std::vector<std::string> find_labels(const Column& column, bool case_sensitive, Notes& notes) {
  std::vector<std::string> labels;
  if (column.kind == ColumnKind::number) {
    for (const double value : distinct_numbers(column, limits::classes))
      labels.push_back(number_text(value));
    return labels;
  }
  const std::vector<Category> categories =
      count_categories(column, all_rows(column.cells.size()), case_sensitive);
  if (const auto stopped = case_sensitive ? std::nullopt : find_stopped_pair(categories))
    throw Error(Failure::file,
                fmt::format("the target {} has the labels {}, which differ only by a full stop",
                            quote(column.name), *stopped),
                "if they are one class, spell them alike; if they are two, pass --set "
                "data.case_sensitive=true");
  note_spellings(column, categories, notes);
  for (const Category& category : categories) {
    if (!category.spelling.empty()) labels.push_back(category.spelling);
  }
  // A string such as "1.0" is not a number that has been through floats.
  if (column.types.has_only_strings()) {
    column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t) {
      if (plain_number(text) && category_spelling(text) != text)
        std::ranges::replace(labels, category_spelling(text), std::string(text));
    });
  }
  std::ranges::sort(labels);
  const auto as_number = [](const std::string& label) { return plain_number(label); };
  if (std::ranges::all_of(labels,
                          [&](const auto& label) { return as_number(label).has_value(); })) {
    std::ranges::stable_sort(labels, {}, as_number);
  }
  return labels;
}

std::optional<LabelType> stated_type_of(const Column& column,
                                        const std::vector<std::string>& labels) {
  if (column.types.has_only_strings()) return LabelType::string;
  if (!column.types.numbers || !std::ranges::all_of(labels, [](const std::string& label) {
        return plain_number(label).has_value();
      }))
    return std::nullopt;
  if (column.types.reals) return LabelType::real;
  return std::ranges::all_of(labels, is_integer_text) ? std::optional(LabelType::integer)
                                                      : std::nullopt;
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

std::vector<std::string> Targets::output_names() const {
  std::vector<std::string> all = form == TargetForm::values ? names() : classes;
  for (const double level : quantiles) all.push_back("q_" + number_text(level));
  return all;
}

LabelType Targets::label_type() const {
  if (stated_label_type || !has_labels()) return stated_label_type.value_or(LabelType::string);
  if (columns.front().kind == ColumnKind::number)
    return std::ranges::all_of(classes, is_integer_text) ? LabelType::integer : LabelType::real;
  using Labels = std::vector<std::string>;
  return classes == Labels{"false", "true"} || classes == Labels{"False", "True"}
             ? LabelType::boolean
             : LabelType::string;
}

std::string Targets::task_name() const {
  return (form == TargetForm::multi_label ? "multi-label " : "") + task_names(task());
}

double Targets::transformed(double value) const {
  if (transform == TargetTransform::none) return value;
  return transform == TargetTransform::log ? math::log(value) : math::log1p(value);
}

double Targets::untransformed(double value) const {
  if (transform == TargetTransform::none) return value;
  return transform == TargetTransform::log ? math::exp(value) : math::expm1(value);
}

Targets describe_targets(const Table& table, TargetForm form, const DataSpec& data, Notes& notes) {
  Targets targets;
  targets.form = form;
  targets.transform = data.target_transform;
  const std::vector<const Column*> columns = table.with_role(Role::target);
  for (const Column* column : columns) {
    targets.columns.push_back({column->name,
                               column->position,
                               column->kind.value_or(ColumnKind::number),
                               {},
                               column->notation});
    if (form == TargetForm::one_hot || form == TargetForm::multi_label)
      targets.classes.push_back(column->name);
  }
  if (form == TargetForm::label) {
    targets.classes = find_labels(*columns.front(), data.cells.case_sensitive, notes);
    check_classes(table, *columns.front(), targets.classes);
    if (const auto type = stated_type_of(*columns.front(), targets.classes);
        type != targets.label_type())
      targets.stated_label_type = type;
    // By their bytes "Yes" comes before "no", but the positive class must not depend on letter
    // case.
    const std::vector<std::string>& classes = targets.classes;
    if (classes.size() == 2 && classes[0] < classes[1] &&
        case_folded(classes[0]) > case_folded(classes[1]) && !plain_number(classes[0]))
      targets.positive = 0;
  }
  return targets;
}

std::size_t find_class(const Targets& targets, const std::string& label, const std::string& key) {
  for (const bool case_sensitive : {true, false}) {
    if (const int found = index_of_classes(targets, case_sensitive).of(label); found >= 0)
      return found;
  }
  throw Error(Failure::usage, fmt::format("{}: there is no class {}", key, quote(label)),
              suggest(label, targets.classes));
}

CategoryIndex index_of_classes(const Targets& targets, bool case_sensitive) {
  const std::vector<std::string>& classes = targets.classes;
  CategoryIndex index(targets.columns.front().notation, case_sensitive);
  for (std::size_t i = 0; i < classes.size(); ++i) index.add(classes[i], static_cast<int>(i));
  return index;
}

}  // namespace vnet
