#include "vnet/table/type_inference.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/table/dates.hpp"
#include "vnet/table/missing.hpp"
#include "vnet/table/numbers.hpp"
#include "vnet/table/readings.hpp"

namespace vnet {
namespace {

// Up to this many different texts among numbers are slips; more make it a column of text.
constexpr std::size_t most_strays = 10;

std::size_t first_row_of(const Column& column, std::size_t text) {
  const auto cells = column.cells.all();
  const auto found = std::ranges::find_if(
      cells, [text](Cell cell) { return cell.is_text() && cell.index() == text; });
  return static_cast<std::size_t>(found - cells.begin());
}

std::optional<char> mark_of(const MarkEvidence& evidence) {
  if (evidence.point == evidence.comma) return std::nullopt;
  return evidence.point > evidence.comma ? '.' : ',';
}

bool has_padded_code(const Column& column) {
  const Dictionary& texts = column.cells.texts();
  for (std::size_t i = 0; i < column.text_values.size(); ++i) {
    if (!std::isnan(column.text_values[i]) && is_zero_padded(texts[i])) return true;
  }
  return false;
}

// "12 kg" all the way down: surely numbers to the user, though no rule reads them.
std::optional<std::string> common_unit_word(const Column& column) {
  const Dictionary& texts = column.cells.texts();
  std::optional<std::string_view> common;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (std::isnan(column.text_values[i])) continue;
    const std::size_t end = texts[i].find_last_of("0123456789") + 1;
    const std::string_view word = trim(texts[i].substr(end));
    if (word.empty() || word != common.value_or(word) || !read_number(texts[i].substr(0, end))) {
      return std::nullopt;
    }
    common = word;
  }
  return common && texts.size() > most_strays ? std::optional(std::string(*common)) : std::nullopt;
}

class TypeInference {
 public:
  TypeInference(Table& table, const Typing& typing, Notes& notes)
      : table_(table), typing_(typing), notes_(notes), result_{typing.known, {}} {}

  Typed run() {
    for (Column& column : table_.columns) mark_missing(column);
    gather_mark_evidence();
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      Column& column = table_.columns[i];
      if (column.is_typed || column.role == Role::segment) continue;
      if (column.kind) {
        apply_kind(column, decimal_for(i));
      } else {
        infer_kind(column, decimal_for(i));
      }
    }
    return std::move(result_);
  }

 private:
  void mark_missing(Column& column) const {
    const MissingMarkers markers(typing_.rules, column.name);
    column.cells.blank_out(markers.numbers());
    const Dictionary& texts = column.cells.texts();
    column.text_values.resize(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i)
      column.text_values[i] = markers.marks(texts[i]) ? missing_value : 0;
  }

  void gather_mark_evidence() {
    evidence_.resize(table_.columns.size());
    const auto may_hold_numbers = [](const Column& column) {
      return !column.is_typed && column.role != Role::segment &&
             column.kind.value_or(ColumnKind::number) == ColumnKind::number;
    };
    // Most files have no number with a comma, and then there is nothing to look for.
    const bool commas = typing_.more_to_come || typing_.known.marks.comma > 0 ||
                        std::ranges::any_of(table_.columns, [&](const Column& column) {
                          return may_hold_numbers(column) && has_number_with_comma(column);
                        });
    if (typing_.decimal || !commas) return;
    for (std::size_t i = 0; i < evidence_.size(); ++i) {
      if (!may_hold_numbers(table_.columns[i])) continue;
      evidence_[i] = text_evidence(table_.columns[i]);
      evidence_[i].point += count_decimal_points(table_.columns[i]);
      result_.conventions.marks.point += evidence_[i].point;
      result_.conventions.marks.comma += evidence_[i].comma;
    }
  }

  // A column's own cells decide first, and then the rest of the file if that is of one mind.
  [[nodiscard]] std::optional<char> decimal_for(std::size_t column) const {
    if (typing_.decimal) return typing_.decimal;
    if (const auto own = mark_of(evidence_[column])) return own;
    const MarkEvidence& file = result_.conventions.marks;
    return file.point == 0 || file.comma == 0 ? mark_of(file) : std::nullopt;
  }

  [[nodiscard]] const std::string* date_format_for(const Column& column) const {
    return value_for(typing_.rules.date_format, column.name);
  }

  Reading dates_of(Column& column) const {
    const auto known = typing_.known.date_order.find(column.name);
    return read_dates(
        column, date_format_for(column),
        known == typing_.known.date_order.end() ? std::nullopt : std::optional(known->second));
  }

  static void spell_out(Column& column) {
    column.cells.spell_out();
    column.text_values.resize(column.cells.texts().size());
  }

  void apply_kind(Column& column, std::optional<char> decimal) {
    if (column.kind != ColumnKind::number) spell_out(column);
    if (column.kind == ColumnKind::category) return;
    Reading reading =
        column.kind == ColumnKind::number ? read_numbers(column, decimal) : dates_of(column);
    if (!reading.strays.empty() && typing_.bad_cells == BadCells::error) {
      const std::size_t stray = reading.strays.front();
      throw Error(
          Failure::file,
          fmt::format("{}: {} is not a {}", table_.place_of(first_row_of(column, stray), column),
                      quote(column.cells.texts()[stray]),
                      column_kind_names(column.kind.value_or(ColumnKind::number))),
          fmt::format("correct it{}, or list it in data.missing; predict also takes --bad-cells "
                      "missing{}",
                      column.kind == ColumnKind::date ? ", set data.date_format" : "",
                      footer_hint(column, reading)));
    }
    if (reading.stray_cells > 0) result_.bad_cells[column.name] = reading.stray_cells;
    adopt(column, std::move(reading));
  }

  void infer_kind(Column& column, std::optional<char> decimal) {
    // A format under the column's own name makes even 20240131 a date.
    const auto& formats = typing_.rules.date_format;
    const bool named_as_date = std::ranges::any_of(formats, [&](const auto& entry) {
      return entry.first != "*" && &entry.second == date_format_for(column);
    });
    if (named_as_date) {
      column.kind = ColumnKind::date;
      return apply_kind(column, decimal);
    }
    if (!has_padded_code(column)) {
      column.kind = ColumnKind::number;
      if (settle(column, read_numbers(column, decimal))) return;
    }
    spell_out(column);
    if (column.role != Role::target) {
      column.kind = ColumnKind::date;
      if (settle(column, dates_of(column))) return;
    }
    column.kind = ColumnKind::category;
    if (const auto word = common_unit_word(column)) {
      notes_.warn(
          fmt::format("column {} holds numbers followed by {}, which are read as text; remove "
                      "the unit, or list the column in data.categorical",
                      quote(column.name), quote(*word)));
    }
  }

  // Returns whether the column is of the kind that `reading` tried.
  bool settle(Column& column, Reading reading) {
    if (reading.strays.empty() && reading.stray_cells == 0) {
      adopt(column, std::move(reading));
      return true;
    }
    if (!reading.mostly_read()) return false;
    const std::string kind = column_kind_names(column.kind.value_or(ColumnKind::number));
    if (reading.strays.size() > most_strays) {
      notes_.warn(
          fmt::format("column {} is mostly {}s, but has {} such as {}, so it is read as text",
                      quote(column.name), kind, counted(reading.strays.size(), "other text"),
                      show_strays(column, reading, 2)));
      return false;
    }
    throw Error(Failure::file,
                fmt::format("{}: column {} is mostly {}s, but has {}", table_.source,
                            quote(column.name), kind, show_strays(column, reading, most_strays)),
                "correct them or list them in data.missing, or put the column in data.categorical "
                "or data.ignore" +
                    footer_hint(column, reading));
  }

  [[nodiscard]] std::string show_strays(const Column& column, const Reading& reading,
                                        std::size_t most) const {
    std::vector<std::string> shown;
    for (const std::size_t stray :
         std::span(reading.strays).first(std::min(most, reading.strays.size()))) {
      shown.push_back(fmt::format("{} ({})", quote(column.cells.texts()[stray]),
                                  table_.place_of(first_row_of(column, stray))));
    }
    return join(shown, ", ");
  }

  [[nodiscard]] std::string footer_hint(const Column& column, const Reading& reading) const {
    constexpr std::size_t longest_footer = 3;
    const std::size_t row = first_row_of(column, reading.strays.front());
    return row > 0 && row + longest_footer >= table_.rows
               ? "; for lines below the table, set data.skip_footer"
               : "";
  }

  void adopt(Column& column, Reading reading) {
    if (reading.ambiguous) throw ambiguity(column, *reading.ambiguous);
    if (reading.date_order) {
      result_.conventions.date_order[column.name] = *reading.date_order;
      notes_.notice(
          fmt::format("the dates of column {} are read as {}; set data.date_format to have "
                      "the model remember that",
                      quote(column.name), date_orders.at(*reading.date_order)));
    }
    column.text_values = std::move(reading.values);
  }

  [[nodiscard]] Error ambiguity(const Column& column, std::size_t text) const {
    const std::string place =
        fmt::format("{}: {}", table_.place_of(first_row_of(column, text), column),
                    quote(column.cells.texts()[text]));
    if (column.kind == ColumnKind::date) {
      return {
          Failure::file, place + " could have its day or its month first",
          "set data.date_format, such as %d/%m/%Y or %m/%d/%Y; if these are not dates, list the "
          "column in data.categorical"};
    }
    return {Failure::file, place + " could have a decimal comma or a thousands comma",
            R"(set data.decimal to "," or ".")"};
  }

  Table& table_;
  const Typing& typing_;
  Notes& notes_;
  Typed result_;
  std::vector<MarkEvidence> evidence_;
};

}  // namespace

Typed type_columns(Table& table, const Typing& typing, Notes& notes) {
  return TypeInference(table, typing, notes).run();
}

}  // namespace vnet
