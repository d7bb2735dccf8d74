#include "vnet/data/table/kinds.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_set>

#include "vnet/core/math.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/evidence.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/name_words.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/odd_cells.hpp"
#include "vnet/data/table/statistics.hpp"
#include "vnet/data/table/units.hpp"

namespace vnet {
namespace {

// As many as make a target of whole numbers one of classes.
constexpr std::size_t most_labels = 20;

bool is_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

bool holds_strings_of_digits(const Column& column) {
  const Cells& cells = column.cells;
  if (!column.types.has_only_strings()) return false;
  bool has_digits = cells.count_numbers() > 0;
  for (std::size_t i = 0; i < cells.texts().size(); ++i) {
    if (!is_digits(cells.texts()[i])) return false;
    has_digits = has_digits || !cells.texts()[i].empty();
  }
  return has_digits && std::ranges::all_of(cells.all(), [&](Cell cell) {
           if (cell.is_text()) return true;
           const double value = cells.number(cell);
           return value >= 0 &&
                  (cell.is_decimal() ? cell.decimals() == 0 : value == std::floor(value));
         });
}

// Zeros in front fill a code up to the width of the others. Among measurements they mean nothing.
bool holds_padded_codes(const Column& column) {
  std::size_t padded = 0;
  std::size_t width = 0;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    if (!is_zero_padded(text)) return;
    padded += uses;
    width = std::max(width, text.size());
  });
  if (padded == 0) return false;
  const NumberSummary numbers = summarize_numbers(column.cells);
  if (2 * numbers.whole_cells < numbers.cells && padded < numbers.cells) return false;
  const double lowest = math::whole_power(10, width - 1);
  const auto as_wide = std::ranges::count_if(column.cells.all(), [&](Cell cell) {
    return !cell.is_text() && column.cells.number(cell) >= lowest &&
           column.cells.number(cell) < 10 * lowest;
  });
  return 10 * padded >= numbers.cells || 2 * static_cast<std::size_t>(as_wide) >= numbers.cells;
}

std::size_t count_values(const Column& column, const Reading& reading) {
  return summarize_numbers(column.cells).distinct +
         static_cast<std::size_t>(std::ranges::count_if(
             reading.values, [](double value) { return !std::isnan(value); }));
}

// Whether reading labels as numbers would respell them, as 1E3 or a long id, or merge them, as 3.1
// and 3.10.
bool has_labels_like_numbers(const Column& column, bool has_classes) {
  const bool has_long_ones = column.has_present_text(is_long_integer);
  const bool has_codes = has_long_ones || column.has_present_text(looks_like_a_code);
  if (!has_classes) {
    return has_codes && (has_long_ones || column.cells.count_numbers() == 0) &&
           summarize_numbers(column.cells).distinct + column.cells.texts().size() <= most_labels;
  }
  return has_codes || column.types.has_only_strings() ||
         std::ranges::any_of(column.cells.all(), [](Cell cell) {
           return cell.is_decimal() && cell.decimals() > 0 && cell.digits() % 10 == 0 &&
                  cell.decimal_value() != std::floor(cell.decimal_value());
         });
}

bool holds_codes(const Column& column, const Typing& typing) {
  if (column.role == Role::target) {
    if (typing.task == Task::regression) return false;
    if (has_labels_like_numbers(column, typing.task.has_value())) return true;
  }
  return (column.role != Role::split && holds_strings_of_digits(column)) ||
         holds_padded_codes(column);
}

// A few words in most of the rows, beside many different values, are words for gaps.
bool is_mostly_read(const Column& column, const Reading& reading) {
  constexpr std::size_t values_for_a_word = 10;
  if (reading.read_cells == reading.bound_cells) return false;
  if (reading.read_cells >= reading.stray_cells) return true;
  const Dictionary& texts = column.cells.texts();
  return std::ranges::none_of(
             reading.strays,
             [&](std::size_t i) { return std::ranges::any_of(texts[i], is_digit); }) &&
         count_values(column, reading) >= values_for_a_word * reading.strays.size();
}

// 2011-12 is a month only if no 2012-13 stands beside it.
bool is_season(std::string_view text) {
  return text.size() == 7 && is_digits(text.substr(0, 4)) && is_digits(text.substr(5)) &&
         (std::stoi(std::string(text.substr(2, 2))) + 1) % 100 ==
             std::stoi(std::string(text.substr(5)));
}

// Jan-05 is the fifth of January if the column's digits run through a month, and no further.
bool holds_days_of_months(const Column& column, const Reading& reading) {
  std::set<int> months;
  std::set<int> digits;
  std::size_t cells = 0;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    if (const std::optional<NamedMonth> named = read_named_month(text)) {
      months.insert(named->month);
      digits.insert(named->digits);
      cells += uses;
    }
  });
  return 2 * cells > reading.read_cells && *digits.begin() >= 1 && *digits.rbegin() <= 31 &&
         (*digits.rbegin() >= 28 || months.size() < 3);
}

// Whether steps of about one length make up most of the time that the dates span.
bool has_even_steps(std::vector<double> days) {
  std::erase_if(days, [](double day) { return std::isnan(day); });
  std::ranges::sort(days);
  std::vector<double> steps;
  for (std::size_t i = 1; i < days.size(); ++i) {
    if (days[i] > days[i - 1]) steps.push_back(days[i] - days[i - 1]);
  }
  if (steps.size() < 3) return false;
  const double usual = quantile(steps, 0.5);
  std::erase_if(steps, [&](double step) { return std::abs(step - usual) > usual / 8; });
  return 2 * std::accumulate(steps.begin(), steps.end(), 0.0) > days.back() - days.front();
}

// Where the column does not settle the order, it has none, and a cell that needs one is ambiguous.
void infer_date_order(Column& column, const std::string* format) {
  const OrderEvidence evidence = order_evidence(column, format);
  std::optional<std::size_t>& order = column.notation.date_order;
  if (evidence.cells == 0 || order) return;
  if (evidence.settles(evidence.best()) || !read_dates(column, format).ambiguous) {
    order = evidence.best();
    return;
  }
  // The firsts of months fit two orders, but only one gives them even steps.
  std::vector<std::size_t> even;
  for (std::size_t tried = 0; tried < date_orders.size(); ++tried) {
    order = tried;
    if (evidence.fitting.at(tried) == evidence.fitting.at(evidence.best()) &&
        has_even_steps(read_dates(column, format).values))
      even.push_back(tried);
  }
  order = even.size() == 1 ? std::optional(even.front()) : std::nullopt;
}

// The form that most of the column's cells have.
DateForm form_of(const Column& column, const Reading& reading) {
  std::size_t times = 0;
  for (std::size_t i = 0; i < reading.values.size(); ++i) {
    if (reading.values[i] >= 0 && reading.values[i] <= 1) times += column.cells.texts().uses(i);
  }
  if (times == 0) return DateForm::any;
  return 2 * times > reading.read_cells ? DateForm::times : DateForm::days;
}

bool has_word_in_name(const Column& column, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words_of(column.name), [&](const std::string& word) {
    return std::ranges::count(words, word) > 0;
  });
}

// Amounts of five digits are common, so Excel's days need a plainer name than Unix times do.
bool names_a_moment(const Column& column, bool needs_a_day) {
  const std::vector<std::string> words = words_of(column.name);
  if (words.empty() || has_word_in_name(column, {"to", "per", "since"})) return false;
  if (has_word_in_name(column, {"date", "datetime", "timestamp", "datum", "fecha", "dob"}) ||
      (words.size() == 1 && has_word_in_name(column, {"day", "week", "month"})))
    return true;
  return words.back() == "at" ||
         (!needs_a_day &&
          has_word_in_name(column, {"time", "epoch", "unix", "utc", "ts", "created", "updated"}));
}

}  // namespace

bool counts_time_in(const Column& column, const std::string& format) {
  const bool is_excel = format == excel_days_format;
  if (!names_a_moment(column, is_excel)) return false;
  const double first = read_year(is_excel ? "1940" : "1990").value();
  const double last = read_year("2050").value();
  std::size_t others = 0;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    if (!is_default_missing(text) && !read_any_date(text)) others += uses;
  });
  return column.cells.count_numbers() > others &&
         std::ranges::all_of(column.cells.all(), [&](Cell cell) {
           if (cell.is_text()) return true;
           const auto days = read_date_as(number_text(column.cells.number(cell)), format);
           return days >= first && days < last;
         });
}

bool has_numbers_in_format(const Column& column, const std::string& format) {
  std::unordered_set<std::uint32_t> seen;
  for (const Cell cell : column.cells.all()) {
    if (cell.is_text() || !seen.insert(cell.bits()).second) continue;
    if (!is_date_in_format(number_text(column.cells.number(cell)), format)) return false;
  }
  return !seen.empty() && !column.has_present_text([&](std::string_view text) {
    return !is_default_missing(text) && !is_known_marker(text) &&
           !is_date_in_format(std::string(text), format);
  });
}

std::optional<Reading> try_as_dates(Column& column, const Typing& typing) {
  const std::string* const format = value_for(typing.rules.date_format, column.name);
  if (!column.kind) {
    const std::size_t numbers = column.cells.count_numbers();
    if (2 * numbers >= column.cells.size() - column.count_missing() ||
        !may_be_dates(column, format))
      return std::nullopt;
  }
  infer_date_order(column, format);
  Reading reading = read_dates(column, format);
  const DateForm form = form_of(column, reading);
  if (!column.kind) {
    // 25:30 shows that 10:04 is no time of day.
    const Dictionary& texts = column.cells.texts();
    const auto shows_another_kind = [&](std::size_t i) {
      return is_season(texts[i]) || read_duration(texts[i]);
    };
    if (!is_mostly_read(column, reading) ||
        std::ranges::any_of(reading.strays, shows_another_kind) ||
        (format == nullptr && holds_days_of_months(column, reading)) ||
        (form == DateForm::times &&
         has_word_in_name(column, {"duration", "elapsed", "pace", "lap", "runtime", "length"})))
      return std::nullopt;
  }
  column.notation.form = form;
  if (reading.stray_cells == 0 && form == DateForm::any) return reading;
  if (!column.types.days) column.cells.spell_out();
  OddCells odd = sort_odd_cells(column, ColumnKind::date, read_dates(column, format));
  if (odd.make_categories && !column.kind) {
    read_as_categories(column, typing.rules);
    return std::nullopt;
  }
  column.notation.gap_words = std::move(odd.gap_words);
  return read_dates(column, format);
}

std::optional<Reading> try_as_numbers(Column& column, const Typing& typing) {
  if (!column.kind && (!may_be_numbers(column) || holds_codes(column, typing))) return std::nullopt;
  infer_units(column);
  Reading reading = read_numbers(column);
  if (reading.strays.empty() && reading.marks.empty()) return reading;
  if (!column.kind && !is_mostly_read(column, reading)) return std::nullopt;

  OddCells odd = sort_odd_cells(column, ColumnKind::number, reading);
  if (!column.kind) {
    // Among a target's few values, a word or a bound is one more class.
    const bool has_more_classes = column.role == Role::target && typing.task != Task::regression &&
                                  (!odd.gap_words.empty() || reading.bound_cells > 0) &&
                                  (typing.task || count_values(column, reading) <= most_labels);
    if (odd.make_categories || has_more_classes) return std::nullopt;
  }
  if (odd.gap_words.empty()) return reading;
  column.notation.gap_words = std::move(odd.gap_words);
  return read_numbers(column);
}

}  // namespace vnet
