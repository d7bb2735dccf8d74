#include <fmt/format.h>

#include <deque>
#include <exception>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/math.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/csv/text_source.hpp"
#include "vnet/data/io/jsonl/keys.hpp"
#include "vnet/data/io/jsonl/line.hpp"
#include "vnet/data/io/readers.hpp"

namespace vnet {

namespace {

// Whole lines, and the number of the first.
struct LineRun {
  std::string text;
  std::size_t first = 1;
  bool is_last = false;
  bool is_awaited = false;
};

class LineRuns {
 public:
  LineRuns(ByteSource bytes, const std::string& encoding, const Heading& heading)
      : source_(std::move(bytes), encoding), heading_(&heading) {}

  [[nodiscard]] const ByteSource& bytes() const { return source_.bytes(); }

  std::optional<LineRun> next() {
    if (has_ended_) return std::nullopt;
    while (!has_ended_ && pending_.find('\n') == std::string::npos) {
      if (pending_.size() > limits::row_bytes)
        throw JsonLine{"", *heading_, line_}.refusal(
            "it goes on for more than " + counted(limits::row_bytes, "byte"),
            "write each row on a line of its own");
      has_ended_ = !source_.append_to(
          pending_, std::size_t{line_ == 1 || source_.bytes().is_paused() ? 32U : 512U} << 10);
    }
    const std::size_t length = has_ended_ ? pending_.size() : pending_.rfind('\n') + 1;
    LineRun run{pending_.substr(0, length), line_, has_ended_, source_.bytes().is_paused()};
    pending_.erase(0, length);
    line_ += static_cast<std::size_t>(std::ranges::count(run.text, '\n'));
    return run;
  }

 private:
  csv::TextSource source_;
  const Heading* heading_;
  std::string pending_;
  std::size_t line_ = 1;
  bool has_ended_ = false;
};

void for_each_json_line(std::string_view text, std::size_t number, const Heading& heading,
                        const std::function<void(const JsonLine&)>& visit) {
  for (; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trim(line).empty()) visit({line, heading, number});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

// A column's value in the line at hand.
struct HeldValue {
  JsonValue::Type type = JsonValue::Type::null;
  std::string text{};
  double real = 0;
  bool has_exact_key = false;

  void add_to(Column& column, bool means_strings) const {
    using Type = JsonValue::Type;
    column.types |= {.numbers = type == Type::integer || type == Type::real,
                     .reals = type == Type::real,
                     .strings = type == Type::string && means_strings};
    if (column.holds_texts()) return column.cells.push_text(text);
    if (type == Type::real) return column.cells.push(real);
    column.cells.push(text);
  }
};

// Whether so many rows can all lack a key by chance, as a few may or those of a sparse column.
bool may_all_lack(std::size_t rows, double gap_share) {
  constexpr std::size_t few_rows = 20;
  constexpr double least_chance = 1e-3;
  return rows < few_rows || math::whole_power(gap_share, rows) > least_chance;
}

bool may_hold_lists(const Column& column) {
  return column.role == Role::feature && (!column.kind || column.part);
}

class JsonLinesReader final : public TableReader {
 public:
  JsonLinesReader(ByteSource bytes, std::string_view row_noun, const Dialect& dialect,
                  const Expected& expected, Notes& notes)
      : TableReader({.source = bytes.name(),
                     .traits = {.row_noun = row_noun},
                     .has_lone_lines = true,
                     .is_named = true}),
        is_pipe_(!bytes.can_restart()),
        takes_requests_(expected.is_served || (expected.is_streamed && is_pipe_)),
        runs_(std::move(bytes), dialect.encoding, heading_) {
    const std::vector<std::string> needed = keys_to_expect(expected);
    const bool names_all = expected.is_streamed && !needed.empty() &&
                           std::ranges::none_of(expected.copied, [](const std::string& name) {
                             return name.find_first_of("*?") != std::string::npos;
                           });
    const KeyTally keys = names_all ? find_needed_keys(needed) : find_all_keys();
    if (!is_pipe_) runs_ = LineRuns(runs_.bytes().restarted(), dialect.encoding, heading_);

    means_strings_ = keys.has_numbers();

    std::vector<std::string> requested = expected.names;
    requested.insert(requested.end(), expected.requested.begin(), expected.requested.end());
    const KeyTally::Sorted sorted = keys.sorted(requested);
    if (!names_all) {
      for (const std::string& key : sorted.columns) add_column(key);
      note_nested(heading_.source, sorted.nested, notes);
    }
    if (needed.empty() && !sorted.rare.empty())
      notes.notice(
          {Topic::left_out},
          fmt::format("{}: left out {} that hardly any row has: {}; data.features brings one back",
                      heading_.source, counted(sorted.rare.size(), "key"),
                      quote_list(sorted.rare, 3)));
    for (std::size_t i = 0; i < needed.size(); ++i) {
      const double gap_share = i < expected.gap_shares.size() ? expected.gap_shares[i] : 0;
      if (keys.has(needed[i]) || may_all_lack(is_pipe_ ? 0 : keys.rows(), gap_share))
        add_needed_column(needed[i], needed);
    }
    if (names_all) {
      for (const std::string& name : expected.copied) add_column(name);
      // So that a message can say what the file has in place of a key.
      const bool lacks_one = !std::ranges::all_of(
          needed, [&](const std::string& name) { return place_of(name).position.has_value(); });
      for (const std::string& key : sorted.columns) {
        if (lacks_one && !place_of(key).position) add_column(key);
      }
    }
    if (heading_.names.empty()) throw no_rows(heading_.source);
  }

  [[nodiscard]] std::optional<double> progress() const override {
    const std::optional<std::size_t> size = runs_.bytes().stored_size();
    if (size.value_or(0) == 0 || is_pipe_) return std::nullopt;
    return static_cast<double>(runs_.bytes().stored_offset()) /
           static_cast<double>(size.value_or(1));
  }

  bool take(const Selection& selection, Block& block) override {
    std::optional<LineRun> run = held_.empty() ? runs_.next() : std::move(held_.front());
    if (!held_.empty()) held_.pop_front();
    if (!run) return false;
    block.buffer = std::move(run->text);
    block.is_last = run->is_last;
    block.is_awaited = run->is_awaited;
    block.parse = [this, &selection, &block, first = run->first] {
      parse(block.buffer, first, selection, block);
    };
    block.for_each_line = [this, &selection, &block, first = run->first](const auto& visit) {
      for_each_json_line(block.buffer, first, heading_, [&](const JsonLine& line) {
        Block one;
        one.parse = [&] { parse(line.text, line.number, selection, one); };
        visit(one);
      });
    };
    return true;
  }

 private:
  // A model without names takes keys by their order, which a pipe's first request has to settle. If
  // that has no key for each column, the columns are called by their positions.
  std::vector<std::string> keys_to_expect(const Expected& expected) {
    if (expected.needed > 0 || !expected.is_streamed || !is_pipe_)
      return {expected.names.begin(),
              expected.names.begin() + static_cast<std::ptrdiff_t>(expected.needed)};
    KeyTally keys;
    if (std::optional<LineRun> run = runs_.next()) {
      for_each_json_line(run->text, run->first, heading_, [&](const JsonLine& line) {
        try {
          keys.add(line);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is refused in its turn
        }
      });
      held_.push_back(std::move(*run));
    }
    std::vector<std::string> given = keys.sorted({}).columns;
    const bool has_positions = std::ranges::find_first_of(given, expected.positions) != given.end();
    return has_positions || given.size() < expected.positions.size() ? expected.positions : given;
  }

  void add_column(const std::string& name) {
    if (!positions_.try_emplace(name, heading_.names.size()).second) return;
    folded_.try_emplace(case_folded(name), heading_.names.size());
    heading_.names.push_back(composed(name));
    if (heading_.names.size() > limits::columns) throw csv::too_many_columns(heading_.source);
  }

  // A key in another letter case stands in for it, unless that is needed itself.
  void add_needed_column(const std::string& name, std::span<const std::string> needed) {
    const auto [position, is_exact] = place_of(name);
    if (!position || (!is_exact && std::ranges::count(needed, heading_.names[*position]) > 0))
      add_column(name);
  }

  struct Place {
    std::optional<std::size_t> position;
    bool is_exact = false;
  };

  [[nodiscard]] Place place_of(std::string_view key) const {
    if (const auto exact = positions_.find(key); exact != positions_.end())
      return {exact->second, true};
    const auto folded = folded_.find(case_folded(key));
    return folded == folded_.end() ? Place{} : Place{folded->second};
  }

  KeyTally find_all_keys() {
    KeyTally keys;
    double held_bytes = 0;
    while (std::optional<LineRun> run = runs_.next()) {
      for_each_json_line(run->text, run->first, heading_,
                         [&](const JsonLine& line) { keys.add(line); });
      if (!is_pipe_) continue;
      require_memory(held_bytes += static_cast<double>(run->text.size()),
                     "holding JSON Lines from a pipe");
      held_.push_back(std::move(*run));
    }
    return keys;
  }

  // Reads a file only until each has come, and a pipe not at all.
  KeyTally find_needed_keys(std::span<const std::string> needed) {
    KeyTally keys;
    std::vector<std::string> unseen(needed.begin(), needed.end());
    std::exception_ptr first_refusal;
    while (!is_pipe_ && !unseen.empty()) {
      const std::optional<LineRun> run = runs_.next();
      if (!run) break;
      for_each_json_line(run->text, run->first, heading_, [&](const JsonLine& line) {
        try {
          keys.add(line);
        } catch (const Error&) {
          if (!first_refusal) first_refusal = std::current_exception();
        }
      });
      std::erase_if(unseen, [&](const std::string& name) { return keys.has(name); });
    }
    // Else a bad line is refused in its turn.
    if (first_refusal && unseen.size() == needed.size()) std::rethrow_exception(first_refusal);
    return keys;
  }

  void parse(std::string_view text, std::size_t first, const Selection& selection,
             Block& block) const {
    block.reset(heading_, selection);
    std::vector<std::size_t> wanted = selection.copied;
    for (const Column& column : block.table.columns) wanted.push_back(column.position);
    std::vector<bool> is_wanted(heading_.names.size());
    for (const std::size_t position : wanted) is_wanted[position] = true;
    std::vector<bool> is_feature(heading_.names.size());
    std::vector<bool> takes_lists(heading_.names.size(), true);
    for (const Column& column : block.table.columns) {
      is_feature[column.position] = is_feature[column.position] || column.role == Role::feature;
      takes_lists[column.position] = may_hold_lists(column);
    }
    std::vector<HeldValue> values(heading_.names.size());
    // Most lines have their keys in the order of the line before.
    std::vector<std::pair<std::string, Place>> recent;
    for_each_json_line(text, first, heading_, [&](const JsonLine& line) {
      for (const std::size_t position : wanted) values[position] = {};
      std::size_t index = 0;
      bool has_feature = false;
      line.visit([&](std::string_view key, const JsonValue& value) {
        if (index == recent.size()) recent.emplace_back(key, place_of(key));
        if (recent[index].first != key) recent[index] = {std::string(key), place_of(key)};
        const auto [position, is_exact] = recent[index++].second;
        if (!position || !is_wanted[*position] || (!is_exact && values[*position].has_exact_key))
          return;
        if (value.type == JsonValue::Type::nested ||
            (value.type == JsonValue::Type::list && !takes_lists[*position]))
          throw line.refusal(quote(key) + " holds a list or an object",
                             "give it a number, a text or null");
        values[*position] = {value.type, std::string(value.text), value.real, is_exact};
        has_feature = has_feature || is_feature[*position];
      });
      if (takes_requests_ && !has_feature)
        throw line.refusal(
            "it has none of the model's keys, such as " + quote(block.table.columns.front().name),
            "write the columns at the top of the object; null is a missing value");
      for (Column& column : block.table.columns)
        values[column.position].add_to(column, means_strings_);
      for (const std::size_t position : selection.copied)
        block.copied.push_back(values[position].text);
      block.table.lines.push_back(line.number);
      ++block.table.rows;
    });
  }

  bool is_pipe_;
  bool takes_requests_;         // In a file, a line without the model's keys is a row of gaps.
  bool means_strings_ = false;  // a writer that quotes every number knows no types
  LineRuns runs_;
  std::deque<LineRun> held_;
  std::map<std::string, std::size_t, std::less<>> positions_, folded_;
};

}  // namespace

std::unique_ptr<TableReader> open_jsonl(ByteSource bytes, std::string_view row_noun,
                                        const Dialect& dialect, const Expected& expected,
                                        Notes& notes) {
  return std::make_unique<JsonLinesReader>(std::move(bytes), row_noun, dialect, expected, notes);
}

}  // namespace vnet
