#include "vnet/data/table/type_inference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/evidence.hpp"
#include "vnet/data/table/header_rows.hpp"
#include "vnet/data/table/kinds.hpp"
#include "vnet/data/table/list_columns.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/odd_cells.hpp"
#include "vnet/data/table/strays.hpp"
#include "vnet/data/table/zones.hpp"

namespace vnet {
namespace {

// A source with gaps of its own means its string "NA", unless numbers or dates stand beside it.
void keep_markers(Column& column, const CellRules& rules) {
  if (!column.types.has_only_strings() || column.is_free_text || column.part ||
      (column.role != Role::feature && column.role != Role::target) ||
      value_for(rules.missing, column.name) != nullptr)
    return;
  const Dictionary& texts = column.cells.texts();
  std::vector<std::string>& kept = column.notation.kept_markers;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (!texts[i].empty() && is_default_missing(texts[i]) &&
        std::ranges::count(kept, ascii_lower(texts[i])) == 0)
      kept.push_back(ascii_lower(texts[i]));
  }
  std::ranges::sort(kept);
}

// Gives the strays that `value_of` knows their values.
template <class ValueOf>
void resolve_strays(const Column& column, Reading& reading, const ValueOf& value_of) {
  std::erase_if(reading.strays, [&](std::size_t text) {
    const std::optional<double> value = value_of(column.cells.texts()[text]);
    if (!value) return false;
    reading.values[text] = *value;
    reading.stray_cells -= column.cells.texts().uses(text);
    return true;
  });
}

class TypeInference {
 public:
  TypeInference(Table& table, const Typing& typing, Notes& notes)
      : table_(table), typing_(typing), notes_(notes) {}

  BadCellCounts run() {
    blank_header_rows(table_, typing_.is_for_a_model, notes_);
    for (Column& column : table_.columns) mark_missing(column, typing_.rules);
    settle_decimal_marks();
    for (Column& column : table_.columns) {
      if (column.role == Role::segment) continue;
      check_source_types(column);
      if (typing_.is_for_a_model && column.kind) {
        read_as_trained(column);
      } else {
        infer(column);
      }
    }
    if (!refused_.empty()) throw odd_cells_error(table_, refused_, typing_.rules);
    spread_lists(table_, typing_, bad_cells_);
    return std::move(bad_cells_);
  }

 private:
  void settle_decimal_marks() {
    // Such a model has no record of its notation, so only the rows at hand can tell.
    if (std::ranges::any_of(table_.columns,
                            [](const Column& column) { return column.notation.has_plain_numbers; }))
      follow_file(table_, gather_evidence(table_, typing_.rules), notes_);
    if (typing_.decimal) {
      for (Column& column : table_.columns) column.notation.decimal = typing_.decimal;
    } else if (!typing_.is_for_a_model) {
      std::vector<Evidence> evidence;
      for (const Column& column : table_.columns) {
        // A mark that the config states counts as if the column's cells had shown it.
        const std::optional<char> stated = column.notation.decimal;
        evidence.push_back(!stated         ? number_evidence(column)
                           : stated == ',' ? Evidence{.commas = 1}
                                           : Evidence{.points = 1});
      }
      infer_decimal_marks(table_, evidence);
      is_mark_open_ = std::ranges::any_of(evidence, &Evidence::has_two_readings) &&
                      std::ranges::all_of(evidence, [](const Evidence& own) {
                        return own.points + own.commas == 0;
                      });
    }
  }

  void check_source_types(const Column& column) const {
    if (!column.types.days || !(column.types.numbers || column.kind == ColumnKind::number)) return;
    throw Error(Failure::file,
                fmt::format("{}: column {} holds dates, where numbers are due", table_.source,
                            quote(column.name)),
                "give it one type, in all files and in training");
  }

  [[nodiscard]] const std::string* format_of(const Column& column) const {
    return value_for(typing_.rules.date_format, column.name);
  }

  void read_as_trained(Column& column) {
    switch (column.kind.value()) {
      case ColumnKind::number:
        return accept_as_trained(column, read_numbers(column));
      case ColumnKind::date:
        if (!column.types.days) column.cells.spell_out();
        accept_as_trained(column, read_dates(column, format_of(column)));
        return check_zones(table_, column);
      case ColumnKind::category:
      case ColumnKind::text:
      case ColumnKind::tags:
      case ColumnKind::vector:
        return read_as_categories(column, typing_.rules);
    }
  }

  void accept_as_trained(Column& column, Reading reading) {
    // A model that learned from 1 and 0 also takes true and false.
    if (column.kind == ColumnKind::number) resolve_strays(column, reading, truth_value);
    // Training takes a sign for a gap, though its own rows may have had none.
    if (is_lenient(column))
      resolve_strays(column, reading, [](std::string_view text) {
        return is_sign(text) ? std::optional(missing_value) : std::nullopt;
      });
    if (column.is_idle) reading.ambiguous.reset();
    if (!reading.strays.empty() && !column.is_idle) {
      std::vector<std::size_t> errors = reading.strays;
      std::erase_if(errors, [&](std::size_t text) {
        return typing_.bad_cells == BadCells::missing ||
               (typing_.bad_cells == BadCells::stray_words && is_lenient(column) &&
                is_stray_word(column.cells.texts()[text], column.kind.value()));
      });
      if (!errors.empty()) throw unreadable_cell_error(table_, {&column, errors}, typing_.rules);
      bad_cells_[column.name] = reading.stray_cells;
    }
    adopt(column, std::move(reading));
  }

  // A format under the column's own name makes anything a date. One for all columns does so to the
  // numbers that it could have written.
  [[nodiscard]] bool is_said_to_be_a_date(const Column& column) const {
    const std::string* const format = format_of(column);
    if (format == nullptr) return false;
    return std::ranges::any_of(
               typing_.rules.date_format,
               [&](const auto& entry) { return entry.first != "*" && &entry.second == format; }) ||
           (column.role != Role::target && has_numbers_in_format(column, *format));
  }

  void infer(Column& column) {
    if (!column.kind && (column.types.days || is_said_to_be_a_date(column)))
      column.kind = ColumnKind::date;
    if (column.kind) return read_as_stated(column);
    const Notation given = column.notation;
    if (auto dates = column.role != Role::target ? try_as_dates(column, typing_) : std::nullopt)
      return accept_dates(column, std::move(*dates));
    column.notation = given;
    if (auto numbers = column.kind ? std::nullopt : try_as_numbers(column, typing_))
      return accept_numbers(column, std::move(*numbers));
    accept_categories(column);
  }

  // The kind is known, but how the cells are written is not.
  void read_as_stated(Column& column) {
    switch (column.kind.value()) {
      case ColumnKind::number:
        return accept_numbers(column, try_as_numbers(column, typing_).value());
      case ColumnKind::date:
        if (!column.types.days) column.cells.spell_out();
        return accept_dates(column, try_as_dates(column, typing_).value());
      case ColumnKind::category:
      case ColumnKind::text:
      case ColumnKind::tags:
      case ColumnKind::vector:
        return accept_categories(column);
    }
  }

  void accept_categories(Column& column) const {
    column.notation = {};
    keep_markers(column, typing_.rules);
    read_as_categories(column, typing_.rules);
  }

  void accept_dates(Column& column, Reading reading) {
    const bool was_given = std::exchange(column.kind, ColumnKind::date).has_value();
    column.notation.decimal.reset();
    accept(column, std::move(reading));
    infer_zone_rule(table_, column);
    if (!was_given && format_of(column) == nullptr &&
        column.has_present_text(
            [](std::string_view text) { return !starts_with_iso_date(text) && !read_date(text); }))
      note_reading(column, "dates or times");
    note_date_order(column);
  }

  void note_date_order(const Column& column) {
    const std::optional<std::size_t> order = column.notation.date_order;
    if (!order) return;
    std::string_view example;
    std::ignore = column.has_present_text([&](std::string_view text) {
      const std::optional<DateReadings> readings = read_any_date(example = text);
      return readings && !is_certain(*readings);
    });
    notes_.notice(
        {Topic::reading, column.name},
        fmt::format("the dates of column {} are read as {}; data.date_format overrides this",
                    quote(column.name), format_of_date(example, *order)));
  }

  void accept_numbers(Column& column, Reading reading) {
    column.kind = ColumnKind::number;
    if (is_mark_open_ && may_have_thousands_points(column, table_.traits.separator))
      throw thousands_points_error(table_, column);
    accept(column, std::move(reading));
    Notation& notation = column.notation;
    // A point in a column with no comma in any number needs no record, so such a file's model is
    // the clean one's.
    if (notation.decimal == '.' && !column.has_present_text([](std::string_view text) {
          return text.find(',') != std::string_view::npos;
        }))
      notation.decimal.reset();
    // Nor does a currency, which changes no number.
    if (notation.sign != "%") notation.sign.clear();
    if (notation.is_duration) note_reading(column, "durations, in seconds");
    if (!notation.unit.empty() || !notation.other_units.empty()) {
      std::vector<std::string> units = notation.other_units;
      if (!notation.unit.empty()) units.insert(units.begin(), notation.unit);
      note_reading(column, "numbers in " + quote_list(units));
    }
  }

  void accept(Column& column, Reading reading) {
    if (!reading.strays.empty()) {
      refused_.push_back({&column, reading.strays});
      reading.ambiguous.reset();
    }
    adopt(column, std::move(reading));
    note_marks(column);
  }

  void note_marks(const Column& column) {
    std::vector<std::string> gaps;
    std::vector<std::string> bounds;
    for (std::size_t i = 0; i < column.text_marks.size(); ++i) {
      const bool is_gap = std::isnan(column.text_values[i]);
      if (!column.text_marks[i].empty() && (is_gap || is_bound(column.text_marks[i])))
        (is_gap ? gaps : bounds).emplace_back(column.cells.texts()[i]);
    }
    constexpr std::size_t most_shown = 4;
    std::vector<std::string> parts;
    if (!bounds.empty()) parts.push_back(quote_list(bounds, most_shown) + " as bounds");
    if (!gaps.empty()) parts.push_back(quote_list(gaps, most_shown) + " as gaps");
    if (!parts.empty())
      note_reading(column, fmt::format("{}s, with {}", column_kind_names(column.kind.value()),
                                       join(parts, " and ")));
  }

  void note_reading(const Column& column, const std::string& what) {
    notes_.notice({Topic::reading, column.name},
                  fmt::format("column {} is read as {}; data.categorical would read it as text",
                              quote(column.name), what));
  }

  void adopt(Column& column, Reading reading) const {
    if (reading.ambiguous) throw ambiguity_error(table_, column, *reading.ambiguous, typing_.rules);
    if (column.kind == ColumnKind::number && !column.notation.has_plain_numbers) {
      const MissingMarkers markers(typing_.rules, column);
      std::ranges::replace_if(
          reading.values,
          [&](double value) { return std::ranges::count(markers.numbers(), value) > 0; },
          missing_value);
    }
    column.text_values = std::move(reading.values);
    column.text_marks = std::move(reading.marks);
  }

  Table& table_;
  const Typing& typing_;
  Notes& notes_;
  bool is_mark_open_ = false;  // some cell needs the file's decimal mark, and none shows it
  BadCellCounts bad_cells_;
  std::vector<Strays> refused_;
};

}  // namespace

BadCellCounts type_columns(Table& table, const Typing& typing, Notes& notes) {
  return TypeInference(table, typing, notes).run();
}

void read_as_categories(Column& column, const CellRules& rules) {
  column.kind = ColumnKind::category;
  column.text_marks.clear();
  if (column.notation.has_plain_numbers) {
    column.cells.spell_out();
    column.cells.rewrite([](std::string_view text) {
      const std::optional<double> number =
          std::ranges::all_of(text, is_digit) ? std::nullopt : plain_number(text);
      return number ? number_text(*number) : std::string(text);
    });
  }
  mark_missing(column, rules);
  column.cells.spell_out();
  column.text_values.resize(column.cells.texts().size());
}

}  // namespace vnet
