#include "vnet/data/table/type_inference.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/cells.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/decimal_marks.hpp"
#include "vnet/data/table/dictionary.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/readings.hpp"
#include "vnet/data/table/strays.hpp"
#include "vnet/data/table/units.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

// Up to this many different texts among numbers are slips; more make it a column of text.
constexpr std::size_t most_strays = 10;
// So few different values are grades, and serve as well as categories.
constexpr std::size_t most_grades = 20;

template <class Predicate>
bool has_text(const Column& column, const Predicate& is) {
  for (std::size_t i = 0; i < column.text_values.size(); ++i) {
    if (!std::isnan(column.text_values[i]) && is(column.cells.texts()[i])) return true;
  }
  return false;
}

// Apart from empty cells.
bool has_only_numbers(const Cells& cells) {
  const Dictionary& texts = cells.texts();
  return cells.count_numbers() > 0 &&
         (texts.size() == 0 || (texts.size() == 1 && texts[0].empty()));
}

std::size_t count_spellings(const Column& column, std::size_t most) {
  std::set<std::uint32_t> numbers;
  for (std::size_t row = 0; row < column.cells.size() && numbers.size() <= most; ++row) {
    if (!column.cells[row].is_text()) numbers.insert(column.cells[row].bits());
  }
  return numbers.size() + static_cast<std::size_t>(std::ranges::count(column.text_values, 0.0));
}

// Whether reading labels as numbers would respell them, as 1E3 or a long id, or merge them, as 3.1
// and 3.10.
bool has_labels_like_numbers(const Column& column, bool has_classes) {
  const bool has_codes = has_text(column, [](std::string_view text) {
    return looks_like_a_code(text) || (text.size() > 15 && std::ranges::all_of(text, is_digit));
  });
  if (!has_classes)
    return has_codes && column.cells.count_numbers() == 0 &&
           count_spellings(column, most_grades) <= most_grades;
  return has_codes || std::ranges::any_of(column.cells.all(), [](Cell cell) {
           return cell.is_decimal() && cell.decimals() > 0 && cell.digits() % 10 == 0 &&
                  cell.decimal_value() != std::floor(cell.decimal_value());
         });
}

class TypeInference {
 public:
  TypeInference(Table& table, const Typing& typing, Notes& notes)
      : table_(table), typing_(typing), notes_(notes), result_{typing.known, {}} {}

  Typed run() {
    for (Column& column : table_.columns) {
      mark_missing(column);
      if (is_open(column) && !column.notation.has_plain_numbers) strip_unit(column);
    }
    const DecimalMarks marks(table_, typing_, result_.conventions);
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      Column& column = table_.columns[i];
      if (!is_open(column)) continue;
      if (column.kind) {
        apply_kind(column, marks.of(i));
      } else {
        infer_kind(column, marks.of(i));
      }
    }
    if (!refused_.empty()) throw refusal();
    return std::move(result_);
  }

 private:
  [[nodiscard]] static bool is_open(const Column& column) {
    return !column.is_typed && column.role != Role::segment;
  }

  void mark_missing(Column& column) const {
    const MissingMarkers markers(typing_.rules, column.name);
    column.cells.blank_out(markers.numbers());
    const Dictionary& texts = column.cells.texts();
    column.text_values.resize(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i)
      column.text_values[i] = markers.marks(texts[i]) ? missing_value : 0;
  }

  void note_reading(const Column& column, const std::string& what) {
    notes_.notice({Topic::reading, column.name},
                  fmt::format("column {} is read as {}; data.categorical would read it as text",
                              quote(column.name), what));
  }

  void strip_unit(Column& column) {
    if (!column.kind) {
      column.notation.unit = common_unit(column).value_or("");
      if (column.notation.unit.empty()) return;
      note_reading(column, "numbers in " + quote(column.notation.unit));
    } else if (column.kind != ColumnKind::number ||
               !has_text(column, [](std::string_view text) { return !read_number(text); })) {
      return;
    }
    column.cells.rewrite([&](std::string_view text) {
      const std::optional<double> flag = truth_value(text);
      return flag ? number_text(*flag) : without_unit(text, column.notation.unit);
    });
    mark_missing(column);
  }

  void spell_out(Column& column) const {
    if (column.notation.has_plain_numbers) {
      column.cells.spell_out();
      column.cells.rewrite([](std::string_view text) {
        const std::optional<double> number =
            std::ranges::all_of(text, is_digit) ? std::nullopt : plain_number(text);
        return number ? number_text(*number) : std::string(text);
      });
      mark_missing(column);
    }
    column.cells.spell_out();
    column.text_values.resize(column.cells.texts().size());
  }

  [[nodiscard]] Reading dates_of(const Column& column, bool takes_any_form) const {
    const auto known = typing_.known.date_order.find(column.name);
    return read_dates(column, {.format = value_for(typing_.rules.date_format, column.name),
                               .known_order = known == typing_.known.date_order.end()
                                                  ? std::nullopt
                                                  : std::optional(known->second),
                               .trained_order = column.notation.date_order,
                               .takes_any_form = takes_any_form});
  }

  Reading numbers_of(Column& column, std::optional<char>& decimal) const {
    Reading reading = read_numbers(column, decimal);
    // A program that separates cells by commas writes decimal points, so "6,718" beside 776 is in
    // thousands.
    if (reading.ambiguous && table_.traits.separator == ',' && column.cells.count_numbers() > 0)
      reading = read_numbers(column, decimal = '.');
    if (column.notation.has_plain_numbers) return reading;
    const MissingMarkers markers(typing_.rules, column.name);
    std::ranges::replace_if(
        reading.values,
        [&](double value) { return std::ranges::count(markers.numbers(), value) > 0; },
        missing_value);
    return reading;
  }

  void apply_kind(Column& column, std::optional<char> decimal) {
    const ColumnKind kind = column.kind.value();
    if (kind == ColumnKind::category) return spell_out(column);
    if (kind == ColumnKind::date) {
      column.cells.spell_out();
      column.text_values.resize(column.cells.texts().size());
    }
    Reading reading =
        kind == ColumnKind::number ? numbers_of(column, decimal) : dates_of(column, true);
    if (!reading.strays.empty() && !column.is_idle) {
      if (typing_.bad_cells == BadCells::error) throw unreadable({&column, kind, reading.strays});
      result_.bad_cells[column.name] = reading.stray_cells;
    }
    if (column.is_idle) reading.ambiguous.reset();
    adopt(column, std::move(reading));
  }

  void infer_kind(Column& column, std::optional<char> decimal) {
    // A format under the column's own name makes even 20240131 a date.
    const auto& formats = typing_.rules.date_format;
    if (std::ranges::any_of(formats, [&](const auto& entry) {
          return entry.first != "*" && &entry.second == value_for(formats, column.name);
        })) {
      column.kind = ColumnKind::date;
      return apply_kind(column, decimal);
    }
    const bool is_target = column.role == Role::target;
    const bool holds_codes = column.holds_strings && column.role == Role::feature &&
                             column.notation.unit.empty() && has_only_numbers(column.cells);
    if (!holds_codes && !has_text(column, is_zero_padded) &&
        !(is_target && has_labels_like_numbers(column, typing_.has_classes))) {
      Reading reading = numbers_of(column, decimal);
      if (settle(column, ColumnKind::number, std::move(reading)))
        return note_decimal(column, decimal);
    }
    spell_out(column);
    if (is_target || !infer_date(column)) column.kind = ColumnKind::category;
  }

  // The further forms are looser, so they must fit every cell.
  bool infer_date(Column& column) {
    Reading usual = dates_of(column, false);
    if (!usual.strays.empty() &&
        !has_text(column, [&](std::string_view text) { return !read_any_date(text); })) {
      Reading any = dates_of(column, true);
      if (any.strays.empty() && !any.ambiguous) {
        note_reading(column, "dates or times");
        return settle(column, ColumnKind::date, std::move(any));
      }
    }
    return settle(column, ColumnKind::date, std::move(usual));
  }

  void note_decimal(Column& column, std::optional<char> decimal) {
    // A point in a file with no comma in any number needs no record, so such a file's model is the
    // clean one's.
    if (decimal == ',' || has_number_with_comma(column)) column.notation.decimal = decimal;
    if (decimal || table_.traits.separator != ';' || !may_have_thousands_points(column) ||
        std::ranges::any_of(table_.columns,
                            [](const Column& other) { return count_decimal_points(other) > 0; }))
      return;
    notes_.warn(
        {Topic::reading, column.name},
        fmt::format("the points in column {} are read as decimal points, but may stand between "
                    "thousands; pass {} if they do, and else {}",
                    quote(column.name), "--set data.decimal=,", "--set data.decimal=."));
  }

  // Returns whether the column is of the kind that `reading` tried.
  bool settle(Column& column, ColumnKind kind, Reading reading) {
    if (reading.strays.empty() && reading.stray_cells == 0) {
      column.kind = kind;
      column.notation.date_order = reading.date_order;
      adopt(column, std::move(reading));
      return true;
    }
    if (!reading.mostly_read()) return false;
    const Strays strays{&column, kind, reading.strays};
    if (reading.strays.size() > most_strays) {
      notes_.warn(
          {Topic::reading, column.name},
          fmt::format("column {} is mostly {}s, but has {} such as {}, so it is read as text",
                      quote(column.name), column_kind_names(kind),
                      counted(reading.strays.size(), "other text"),
                      show_strays(table_, strays, 2)));
      return false;
    }
    const std::size_t spellings = count_spellings(column, most_grades);
    if (kind == ColumnKind::number && spellings <= most_grades && 3 * spellings <= table_.rows &&
        !are_at_an_end(table_, strays)) {
      notes_.notice(
          {Topic::reading, column.name},
          fmt::format("column {} has few values, among them {}, so it is read as categories; if "
                      "those are gaps, list them in data.missing",
                      quote(column.name), show_strays(table_, strays, 2)));
      return false;
    }
    refused_.push_back(strays);
    return true;
  }

  [[nodiscard]] Error refusal() const {
    std::vector<std::string> parts;
    for (const Strays& strays : refused_)
      parts.push_back(
          fmt::format("column {} is mostly {}s, but has {}", quote(strays.column->name),
                      column_kind_names(strays.kind),
                      show_strays(table_, strays, refused_.size() == 1 ? most_strays : 2)));
    return {Failure::file, table_.source + ": " + join(parts, "; "),
            remedy_for(table_, refused_, typing_.rules) +
                "; data.categorical would read a column as text, and data.ignore leave it out"};
  }

  [[nodiscard]] Error unreadable(const Strays& strays) const {
    const Column& column = *strays.column;
    const std::size_t text = strays.texts.front();
    return {Failure::file,
            fmt::format("{}: {} is not a {}", table_.place_of(first_row_of(column, text), column),
                        quote(column.cells.texts()[text]), column_kind_names(strays.kind)),
            fmt::format("{}; predict also takes --bad-cells missing{}",
                        remedy_for(table_, {&strays, 1}, typing_.rules),
                        strays.kind == ColumnKind::date
                            ? "; data.date_format says how dates are written"
                            : "")};
  }

  void adopt(Column& column, Reading reading) {
    if (reading.ambiguous) throw ambiguity(column, *reading.ambiguous);
    if (reading.date_order) result_.conventions.date_order[column.name] = *reading.date_order;
    if (reading.date_order &&
        (reading.date_order != column.notation.date_order || !typing_.is_for_a_model)) {
      notes_.notice(
          {Topic::reading, column.name},
          fmt::format(
              "the dates of column {} are read as {}; data.date_format overrides this",
              quote(column.name),
              format_of_date(column.cells.texts()[reading.date_example], *reading.date_order)));
    }
    column.text_values = std::move(reading.values);
  }

  [[nodiscard]] Error ambiguity(const Column& column, std::size_t index) const {
    const std::string_view text = column.cells.texts()[index];
    const std::string place =
        fmt::format("{}: {}", table_.place_of(first_row_of(column, index), column), quote(text));
    if (column.kind != ColumnKind::date)
      return {Failure::file, place + " could have a decimal comma or a thousands comma",
              "pass --set data.decimal=, for the first, or --set data.decimal=. for the second"};
    const auto flag = [&](std::size_t order) {
      Json formats = Json::object();
      for (const auto& [name, format] : typing_.rules.date_format) formats[name] = format;
      formats[column.name] = format_of_date(text, order);
      return set_flag("data.date_format", formats);
    };
    return {
        Failure::file, place + " could have its day or its month first",
        fmt::format("pass {} or {}; if these are not dates, list the column in data.categorical",
                    flag(1), flag(2))};
  }

  Table& table_;
  const Typing& typing_;
  Notes& notes_;
  Typed result_;
  std::vector<Strays> refused_;
};

}  // namespace

Typed type_columns(Table& table, const Typing& typing, Notes& notes) {
  return TypeInference(table, typing, notes).run();
}

}  // namespace vnet
