#include "vnet/objective/truth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/error.hpp"
#include "vnet/table/numbers.hpp"

namespace vnet {
namespace {

// true and false, yes and no, are what multi-label columns often hold instead of 1 and 0.
std::optional<double> as_flag(std::string_view text) {
  const std::string word = ascii_lower(category_spelling(text));
  if (word == "true" || word == "yes" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "0") return 0;
  return std::nullopt;
}

void read_labels(const Table& table, const Column& column, const Targets& targets,
                 bool case_sensitive, Truth& truth) {
  std::map<std::string, double> by_key;
  std::map<double, double> by_number;
  for (std::size_t i = 0; i < targets.classes.size(); ++i) {
    by_key.emplace(category_key(targets.classes[i], case_sensitive), i);
    if (const auto number = plain_number(targets.classes[i])) by_number.emplace(*number, i);
  }
  const auto look_up = [](const auto& classes, const auto& key) {
    const auto found = classes.find(key);
    return found == classes.end() ? -1 : found->second;
  };
  const Dictionary& texts = column.cells.texts();
  const bool is_text = column.kind == ColumnKind::category;
  std::vector<double> by_text;
  for (std::size_t i = 0; i < texts.size() && is_text; ++i) {
    by_text.push_back(look_up(by_key, category_key(texts[i], case_sensitive)));
  }

  for (std::size_t row = 0; row < table.rows; ++row) {
    const double value = column.value(row);
    double& index = truth(row, 0);
    index = std::isnan(value) ? missing_value
            : is_text         ? by_text[column.cells[row].index()]
                              : look_up(by_number, value);
    if (index != -1) continue;
    const std::string label =
        is_text ? std::string(texts[column.cells[row].index()]) : number_text(value);
    const auto close = nearest(label, targets.classes);
    throw Error(Failure::file,
                fmt::format("{}: the label {} was never seen in training{}",
                            table.place_of(row, column), quote(label),
                            close ? fmt::format(", and is not the same as {}", quote(*close)) : ""),
                "spell the labels as the model's classes: " + quote_list(targets.classes));
  }
}

// Null if the value suits the form, and else what is wanted.
const char* complaint_about(double value, const Targets& targets) {
  if (targets.form == TargetForm::multi_label && value != 0 && value != 1) {
    return "multi-label targets are 0 or 1; for quantities, pass --task regression";
  }
  if (targets.form == TargetForm::one_hot && (value < 0 || value > 1)) {
    return "with one column for each class, targets are from 0 to 1; for quantities, pass --task "
           "regression";
  }
  if (targets.logarithmic && value <= 0)
    return "data.target_transform \"log\" needs targets above 0";
  return std::abs(value) > 1e30
             ? "it is too large; if it marks a missing value, list it in data.missing"
             : nullptr;
}

void read_values(const Table& table, const Column& column, const Targets& targets,
                 std::size_t index, Truth& truth) {
  for (std::size_t row = 0; row < table.rows; ++row) {
    double value = column.value(row);
    const auto refuse = [&](const std::string& shown, const char* hint) {
      return Error(Failure::file,
                   fmt::format("{}: {} cannot be a target", table.place_of(row, column), shown),
                   hint);
    };
    if (column.kind == ColumnKind::category && !std::isnan(value)) {
      const std::string_view text = column.cells.texts()[column.cells[row].index()];
      const auto number = targets.form == TargetForm::values ? plain_number(text) : as_flag(text);
      if (!number) {
        throw refuse(
            quote(text),
            targets.form == TargetForm::values
                ? "a regression needs numbers; for classes, pass --task classification"
                : "several target columns must hold 0 and 1, true and false, or yes and no");
      }
      value = *number;
    }
    const char* const complaint = std::isnan(value) ? nullptr : complaint_about(value, targets);
    if (complaint != nullptr) throw refuse(number_text(value), complaint);
    truth(row, index) = value;
  }
}

void check_one_hot(const Table& table, const Truth& truth) {
  for (std::size_t row = 0; row < table.rows; ++row) {
    double sum = 0;
    for (std::size_t i = 0; i < truth.shape(1); ++i) sum += truth(row, i);
    if (!(std::abs(sum - 1) > 0.01)) continue;  // a NaN is a missing target
    throw Error(Failure::file,
                fmt::format("{}, {}: the targets add up to {}, not to 1", table.source,
                            table.place_of(row), sum),
                "if a row can have any number of labels, use BinaryCrossEntropy");
  }
}

}  // namespace

Truth read_truth(const Table& table, const Targets& targets, bool case_sensitive) {
  const std::vector<const Column*> columns = table.with_role(Role::target);
  Truth truth = Truth::from_shape({table.rows, columns.size()});
  if (targets.form == TargetForm::label) {
    read_labels(table, *columns.front(), targets, case_sensitive, truth);
    return truth;
  }
  for (std::size_t i = 0; i < columns.size(); ++i)
    read_values(table, *columns[i], targets, i, truth);
  if (targets.form == TargetForm::one_hot) check_one_hot(table, truth);
  return truth;
}

bool has_targets(const Truth& truth, std::size_t row) {
  return std::ranges::none_of(std::span(&truth(row, 0), truth.shape(1)),
                              [](double value) { return std::isnan(value); });
}

void report_missing_targets(const std::string& source, const MissingTargets& missing,
                            Notes& notes) {
  if (missing.count == missing.of_rows) {
    throw Error(Failure::file, source + ": the target is missing in every row",
                "for rows without a target, use vnet predict");
  }
  if (missing.count > 0) {
    notes.warn(fmt::format("{}: left out {} with a missing target, the first at {}", source,
                           counted(missing.count, "row"), missing.first));
  }
}

RowList rows_with_targets(const Table& table, const Truth& truth, Notes& notes) {
  RowList rows;
  rows.reserve(table.rows);
  std::string first_without;
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    if (has_targets(truth, row)) {
      rows.push_back(row);
    } else if (rows.size() == row) {
      first_without = table.place_of(row);
    }
  }
  report_missing_targets(table.source, {table.rows, table.rows - rows.size(), first_without},
                         notes);
  return rows;
}

std::size_t class_of(const Truth& truth, std::size_t row) {
  const std::span values(&truth(row, 0), truth.shape(1));
  return values.size() == 1
             ? static_cast<std::size_t>(values.front())
             : static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

std::vector<std::size_t> count_classes(const Truth& truth, const RowList& rows,
                                       std::size_t classes) {
  std::vector<std::size_t> counts(classes);
  for (const std::uint32_t row : rows) ++counts[class_of(truth, row)];
  return counts;
}

std::vector<std::size_t> count_classes(const Rows& samples, std::size_t classes) {
  return samples.spool ? samples.class_counts
                       : count_classes(samples.data->truth, samples.rows, classes);
}

}  // namespace vnet
