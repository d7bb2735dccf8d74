#include "vnet/data/io/typed_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/arrow/values.hpp"

namespace vnet {
namespace {

class CellWriter {
 public:
  CellWriter(Column& column, std::size_t rows_before)
      : column_(column), cells_(column.cells), rows_before_(rows_before - cells_.size()) {}

  void add(const DataColumn::Numbers& numbers, std::size_t first, std::size_t end) {
    add_numbers(std::span(numbers).subspan(first, end - first));
    column_.types.numbers = true;
  }

  void add(const DataColumn::Dates& dates, std::size_t first, std::size_t end) {
    add_numbers(std::span(dates.days).subspan(first, end - first));
    column_.types.days = true;
  }

  void add(const DataColumn::Texts& texts, std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) add_text(texts[row]);
  }

  void add(const DataColumn::Mixed& values, std::size_t first, std::size_t end) {
    for (const auto& value : std::span(values).subspan(first, end - first)) {
      const double* const number = std::get_if<double>(&value);
      if (number == nullptr) {
        add_text(std::get<std::string>(value));
      } else {
        add_numbers({number, 1});
        column_.types.numbers = column_.types.numbers || !std::isnan(*number);
      }
    }
  }

  void add(const DataColumn::Arrow& arrow, std::size_t first, std::size_t end) {
    std::size_t start = 0;
    for (const auto& chunk : arrow.chunks) {
      const std::size_t next = start + static_cast<std::size_t>(chunk->length);
      if (first < next && start < end)
        add_chunk(*arrow.schema, *chunk, std::max(first, start) - start,
                  std::min(end, next) - start);
      start = next;
    }
  }

 private:
  [[nodiscard]] Error refusal(const std::string& problem, const char* hint,
                              std::size_t ahead = 0) const {
    return {Failure::usage,
            fmt::format("column {} {} in row {}", quote(column_.name), problem,
                        rows_before_ + cells_.size() + ahead + 1),
            hint};
  }

  void add_numbers(std::span<const double> numbers) {
    const auto infinite = std::ranges::find_if(numbers, [](double x) { return std::isinf(x); });
    if (infinite != numbers.end())
      throw refusal("is infinite", "pass NaN for a missing value", infinite - numbers.begin());
    cells_.push(numbers);
  }

  void add_text(std::string_view text) {
    if (find_invalid_utf8(text)) throw refusal("is not UTF-8 text", "convert it to UTF-8");
    if (text.size() > limits::cell_bytes)
      throw refusal("has more than " + counted(limits::cell_bytes, "byte"), "shorten it");
    if (column_.holds_texts()) {
      cells_.push_text(trim(text));
    } else {
      cells_.push(trim(text));
    }
  }

  [[gnu::always_inline]] void add_integer(const ArrowValues& values, std::size_t row) {
    const std::int64_t value = values.integer(row);
    const bool negative = value < 0 && values.type().is_signed;
    const auto bits = static_cast<std::uint64_t>(value);
    cells_.push_integer(negative, negative ? 0 - bits : bits);
  }

  void add_value(const ArrowValues& values, std::size_t row) {
    const ArrowType& type = values.type();
    if (values.is_null(row)) return cells_.push_text("");
    if (type.kind == ArrowKind::string || type.kind == ArrowKind::string_view)
      return add_text(values.string(row));
    if (type.kind == ArrowKind::integer) return add_integer(values, row);
    // A decimal without a fraction may be a code of more digits than a double holds.
    const bool is_spelled = type.kind == ArrowKind::bits || type.kind == ArrowKind::bool8 ||
                            type.kind == ArrowKind::uuid || type.kind == ArrowKind::period ||
                            type.kind == ArrowKind::list ||
                            (type.kind == ArrowKind::decimal && type.scale == 0);
    if (is_spelled || column_.holds_texts()) return add_text(values.text(row));
    const double number = values.number(row);
    add_numbers({&number, 1});
  }

  void state_type(const ArrowType& type) {
    const auto is = [&](auto... kinds) { return ((type.kind == kinds) || ...); };
    if (is(ArrowKind::nested, ArrowKind::unknown))
      throw Error(Failure::usage,
                  fmt::format("column {} is of the type {}, which vnet does not read",
                              quote(column_.name), printable(type.name)),
                  "convert it to numbers, strings or timestamps, or list it in data.ignore");
    column_.types |= {
        .numbers = is(ArrowKind::integer, ArrowKind::real, ArrowKind::decimal, ArrowKind::duration),
        .reals = is(ArrowKind::real),
        .strings = is(ArrowKind::string, ArrowKind::string_view, ArrowKind::uuid),
        .days = is(ArrowKind::date, ArrowKind::time, ArrowKind::timestamp),
        .zones = type.zones};
  }

  void add_chunk(const ArrowSchema& schema, const ArrowArray& array, std::size_t first,
                 std::size_t end) {
    if (schema.dictionary != nullptr) return add_coded(schema, array, first, end);
    const ArrowValues values(schema, array);
    // A file without a value in some column may give it any type.
    const ArrowType& type = values.type();
    if (array.null_count == array.length || type.kind == ArrowKind::null) {
      for (std::size_t row = first; row < end; ++row) cells_.push_text("");
      return;
    }
    state_type(type);
    if (type.kind == ArrowKind::real && type.bytes == 8 && !values.may_have_nulls())
      return add_numbers(values.doubles(first, end));
    if (type.kind == ArrowKind::integer && !values.may_have_nulls()) {
      for (std::size_t row = first; row < end; ++row) add_integer(values, row);
      return;
    }
    for (std::size_t row = first; row < end; ++row) add_value(values, row);
  }

  // Each entry of the dictionary is read once, and only if a row has it.
  void add_coded(const ArrowSchema& schema, const ArrowArray& array, std::size_t first,
                 std::size_t end) {
    const ArrowValues indices(schema, array);
    const ArrowValues entries(*schema.dictionary, *array.dictionary);
    const auto gap = static_cast<std::size_t>(array.dictionary->length);
    if (gap > 0) state_type(entries.type());
    std::vector<std::optional<Cell>> known(gap + 1);
    std::vector<Cell> repeats(end - first, Cell::text(0));
    std::size_t count = 0;
    for (std::size_t row = first; row < end; ++row) {
      const std::size_t entry = indices.is_null(row) ? gap : indices.integer(row);
      std::optional<Cell>& cell = known.at(entry);
      if (cell) {
        repeats[count++] = *cell;
        continue;
      }
      cells_.push_again(std::span(repeats).first(std::exchange(count, 0)));
      if (entry == gap) {
        cells_.push_text("");
      } else {
        add_value(entries, entry);
      }
      cell = cells_.all().back();
    }
    cells_.push_again(std::span(repeats).first(count));
  }

  Column& column_;
  Cells& cells_;
  std::size_t rows_before_;  // the first of `cells_`
};

bool holds_categories(const DataColumn& given) {
  const auto* const arrow = std::get_if<DataColumn::Arrow>(&given.values);
  return given.settled == DataColumn::Settled::as_categories ||
         (given.settled == DataColumn::Settled::no && arrow != nullptr &&
          arrow->schema->dictionary != nullptr);
}

}  // namespace

std::size_t length_of(const DataColumn& given) {
  return std::visit(
      []<class Values>(const Values& values) {
        if constexpr (std::is_same_v<Values, DataColumn::Arrow>) {
          std::size_t rows = 0;
          for (const auto& chunk : values.chunks) rows += chunk->length;
          return rows;
        } else if constexpr (std::is_same_v<Values, DataColumn::Dates>) {
          return values.days.size();
        } else {
          return values.size();
        }
      },
      given.values);
}

void fill_column(Column& column, const DataColumn& given, std::size_t first, std::size_t end,
                 std::size_t rows_before) {
  if (holds_categories(given) && column.role == Role::feature)
    column.kind = column.kind.value_or(ColumnKind::category);
  if (given.settled != DataColumn::Settled::no &&
      !std::holds_alternative<DataColumn::Arrow>(given.values))
    column.types.strings = true;
  CellWriter writer(column, rows_before + first);
  std::visit([&](const auto& values) { writer.add(values, first, end); }, given.values);
}

std::vector<std::string> texts_of(const DataColumn& given) {
  Column column{.name = given.name, .kind = ColumnKind::category};
  fill_column(column, given, 0, length_of(given));
  column.cells.spell_out();
  std::vector<std::string> texts;
  for (const Cell cell : column.cells.all()) texts.emplace_back(column.cells.texts()[cell.index()]);
  return texts;
}

}  // namespace vnet
