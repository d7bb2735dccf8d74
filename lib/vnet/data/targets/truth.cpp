#include "vnet/data/targets/truth.hpp"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "vnet/core/error.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

// true and false, yes and no, are what multi-label columns often hold instead of 1 and 0.
std::optional<double> as_flag(std::string_view text) {
  const std::string word = ascii_lower(category_spelling(text));
  if (word == "true" || word == "yes" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "0") return 0;
  return std::nullopt;
}

// How the cells of numeric targets are read.
struct ValueRules {
  std::optional<double> (*read_text)(std::string_view);  //< For a column that is not numbers.
  const char* text_hint;
  // Null if the value will do, and else the hint.
  std::function<const char*(double)> objection;
};

Truth read_labels(const Table& table, const Targets& targets, bool case_sensitive) {
  const std::vector<std::string>& classes = targets.classes;
  const Column& column = *table.with_role(Role::target).front();
  Truth truth = Truth::from_shape({table.rows, 1});
  const CategoryIndex by_key = index_of_classes(targets, case_sensitive);
  std::map<double, double> by_number;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (const auto number = plain_number(classes[i])) by_number.emplace(*number, i);
  }
  const auto look_up = [](const auto& indices, const auto& key) {
    const auto found = indices.find(key);
    return found == indices.end() ? -1 : found->second;
  };
  const Dictionary& texts = column.cells.texts();
  const bool is_text = column.holds_texts();
  std::vector<double> by_text;
  for (std::size_t i = 0; i < texts.size() && is_text; ++i) {
    by_text.push_back(by_key.of(texts[i]));
  }

  for (std::size_t row = 0; row < table.rows; ++row) {
    const double value = column.value(row);
    double& index = truth(row, 0);
    index = std::isnan(value) ? missing_value
            : is_text         ? by_text[column.cells[row].index()]
                              : look_up(by_number, value);
    if (index == -1 && targets.admits_unknown_labels) index = static_cast<double>(classes.size());
    if (index != -1) continue;
    const std::string label =
        is_text ? std::string(texts[column.cells[row].index()]) : number_text(value);
    const auto close = nearest(label, classes);
    throw Error(Failure::file,
                fmt::format("{}: the label {} was never seen in training{}",
                            table.place_of(row, column), quote(label),
                            close ? fmt::format(", and is not the same as {}", quote(*close)) : ""),
                "spell the labels as the model's classes: " + quote_list(classes) +
                    "; eval --unknown-labels wrong counts such rows as mistakes");
  }
  return truth;
}

Truth read_values(const Table& table, const ValueRules& rules) {
  const std::vector<const Column*> columns = table.with_role(Role::target);
  Truth truth = Truth::from_shape({table.rows, columns.size()});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = *columns[i];
    for (std::size_t row = 0; row < table.rows; ++row) {
      double& value = truth(row, i) = column.value(row);
      if (std::isnan(value)) {
        value = missing_value;  // rows are hashed, and NaNs differ in their bits
        continue;
      }
      const auto refuse = [&](const std::string& shown, const char* hint) {
        return Error(Failure::file,
                     fmt::format("{}: {} cannot be a target", table.place_of(row, column), shown),
                     hint);
      };
      if (column.holds_texts()) {
        const std::string_view text = column.cells.texts()[column.cells[row].index()];
        const std::optional<double> number = rules.read_text(text);
        if (!number) throw refuse(quote(text), rules.text_hint);
        value = *number;
      }
      if (const char* const hint = rules.objection(value)) throw refuse(number_text(value), hint);
    }
  }
  return truth;
}

// For targets of 0 and 1, which may also be written as true and false, or yes and no.
Truth read_flags(const Table& table, std::function<const char*(double)> objection) {
  return read_values(
      table,
      {.read_text = as_flag,
       .text_hint = "several target columns must hold 0 and 1, true and false, or yes and no",
       .objection = std::move(objection)});
}

Truth read_shares(const Table& table) {
  Truth truth = read_flags(table, [](double value) -> const char* {
    if (value >= 0 && value <= 1) return nullptr;
    return "with one column for each class, targets are from 0 to 1; for quantities, pass --task "
           "regression";
  });
  for (std::size_t row = 0; row < table.rows; ++row) {
    const std::span shares = row_of(truth, row);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    if (std::isnan(total)) std::fill_n(&truth(row, 0), shares.size(), missing_value);
    if (std::isnan(total) || std::abs(total - 1) <= 0.01) continue;
    throw Error(Failure::file,
                fmt::format("{}, {}: the targets add up to {}, not to 1", table.source,
                            table.place_of(row), total),
                "if a row can have any number of labels, use BinaryCrossEntropy");
  }
  return truth;
}

const char* objection_to(double value, const Targets& targets) {
  if (targets.variance_power && value < 0)
    return "the losses Poisson and Tweedie need targets of at least 0";
  if (targets.variance_power == 2 && value == 0)
    return "Tweedie with a power of 2 needs targets above 0; a lower power takes 0 too";
  if (targets.transform == TargetTransform::log && value <= 0)
    return R"(data.target_transform "log" needs targets above 0; "log1p" takes 0 too)";
  if (targets.transform == TargetTransform::log1p && value <= -1)
    return R"(data.target_transform "log1p" needs targets above -1)";
  if (std::abs(value) <= 1e30) return nullptr;
  return "it is too large; if it marks a missing value, list it in data.missing";
}

}  // namespace

Truth read_truth(const Table& table, const Targets& targets, bool case_sensitive) {
  if (targets.reconstructs) return xt::zeros<double>({table.rows, std::size_t{1}});
  switch (targets.form) {
    case TargetForm::label:
      return read_labels(table, targets, case_sensitive);
    case TargetForm::one_hot:
      return read_shares(table);
    case TargetForm::multi_label:
      return read_flags(table, [](double value) -> const char* {
        if (value == 0 || value == 1) return nullptr;
        return "multi-label targets are 0 or 1; for quantities, pass --task regression";
      });
    case TargetForm::values:
      break;
  }
  return read_values(
      table, {.read_text = plain_number,
              .text_hint = "a regression needs numbers; for classes, pass --task classification",
              .objection = [&](double value) { return objection_to(value, targets); }});
}

std::size_t stratum_of(const Targets& targets, std::span<const double> truth) {
  if (targets.has_labels())
    return std::min(static_cast<std::size_t>(truth.front()), targets.classes.size() - 1);
  return targets.picks_one_class() ? std::ranges::max_element(truth) - truth.begin() : 0;
}

std::vector<std::size_t> count_strata(const Targets& targets, const Truth& truth,
                                      const RowList& rows) {
  std::vector<std::size_t> counts(targets.strata());
  for (const std::uint32_t row : rows) ++counts[stratum_of(targets, row_of(truth, row))];
  return counts;
}

bool has_targets(const Truth& truth, std::size_t row) {
  return std::ranges::any_of(row_of(truth, row), [](double value) { return !std::isnan(value); });
}

RowList rows_having(const Truth& truth, std::size_t target, RowList rows) {
  std::erase_if(rows, [&](std::uint32_t row) { return std::isnan(truth(row, target)); });
  return rows;
}

bool has_all_targets(const Truth& truth, std::size_t row) {
  return std::ranges::none_of(row_of(truth, row), [](double value) { return std::isnan(value); });
}

void report_missing_targets(const std::string& source, const MissingTargets& missing,
                            Notes& notes) {
  if (missing.count == missing.of_rows) {
    throw Error(Failure::file, source + ": the target is missing in every row",
                "for rows without a target, use vnet predict");
  }
  if (missing.count > 0) {
    notes.warn({Topic::missing_targets},
               fmt::format("{}: left out {} with a missing target, the first at {}", source,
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

}  // namespace vnet
