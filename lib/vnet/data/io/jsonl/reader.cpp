#include "vnet/data/io/jsonl/reader.hpp"

#include <deque>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/csv/text_source.hpp"
#include "vnet/data/io/jsonl/line.hpp"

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
  LineRuns(ByteSource bytes, const std::string& encoding) : source_(std::move(bytes), encoding) {}

  std::optional<LineRun> next() {
    if (has_ended_) return std::nullopt;
    while (!has_ended_ && pending_.find('\n') == std::string::npos) {
      if (pending_.size() > limits::row_bytes)
        throw JsonLine{"", source_.bytes().name(), line_}.refusal(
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
  std::string pending_;
  std::size_t line_ = 1;
  bool has_ended_ = false;
};

void for_each_json_line(std::string_view text, std::size_t number, const std::string& source,
                        const std::function<void(const JsonLine&)>& visit) {
  for (; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trim(line).empty()) visit({line, source, number});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

class JsonLinesReader final : public TableReader {
 public:
  JsonLinesReader(ByteSource bytes, const Path& file, const Dialect& dialect,
                  const Expected& expected, Notes& notes)
      : heading_{.source = bytes.name(),
                 .traits = {.row_noun = "line"},
                 .has_lone_lines = true,
                 .is_named = true},
        is_pipe_(!bytes.stored_size() || file == "-"),
        runs_(std::move(bytes), dialect.encoding) {
    const std::span needed = std::span(expected.names).first(expected.needed);
    if (!expected.is_streamed || needed.empty() ||
        std::ranges::any_of(expected.copied, [](const std::string& name) {
          return name.find_first_of("*?") != std::string::npos;
        })) {
      find_keys(notes);
      if (!is_pipe_) runs_ = LineRuns(ByteSource(file), dialect.encoding);
    } else {
      for (const std::string& name : needed) add_column(name);
      for (const std::string& name : expected.copied) add_column(name);
    }
    // A key that no line has is a gap in each.
    for (const std::string& name : needed) {
      if (!position_of(name)) add_column(name);
    }
    if (heading_.names.empty()) throw no_rows(heading_.source);
  }

  [[nodiscard]] const Heading& heading() const override { return heading_; }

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
      for_each_json_line(block.buffer, first, heading_.source, [&](const JsonLine& line) {
        Block one;
        one.parse = [&] { parse(line.text, line.number, selection, one); };
        visit(one);
      });
    };
    return true;
  }

 private:
  void add_column(const std::string& name) {
    if (!positions_.try_emplace(name, heading_.names.size()).second) return;
    folded_.try_emplace(case_folded(name), heading_.names.size());
    heading_.names.push_back(composed(name));
    if (heading_.names.size() > limits::columns) throw csv::too_many_columns(heading_.source);
  }

  [[nodiscard]] std::optional<std::size_t> position_of(std::string_view key) const {
    if (const auto exact = positions_.find(key); exact != positions_.end()) return exact->second;
    const auto folded = folded_.find(case_folded(key));
    return folded == folded_.end() ? std::nullopt : std::optional(folded->second);
  }

  void find_keys(Notes& notes) {
    std::vector<std::string> keys;
    std::map<std::string, bool, std::less<>> is_nested;
    double held_bytes = 0;
    while (std::optional<LineRun> run = runs_.next()) {
      for_each_json_line(run->text, run->first, heading_.source, [&](const JsonLine& line) {
        line.visit([&](std::string_view key, std::optional<std::string_view> cell) {
          auto known = is_nested.find(key);
          if (known == is_nested.end())
            known = is_nested.emplace(keys.emplace_back(key), false).first;
          known->second = known->second || !cell;
          if (keys.size() > limits::columns) throw csv::too_many_columns(heading_.source);
        });
      });
      if (!is_pipe_) continue;
      require_memory(held_bytes += static_cast<double>(run->text.size()),
                     "holding JSON Lines from a pipe");
      held_.push_back(std::move(*run));
    }
    std::vector<std::string> nested;
    for (const std::string& key : keys) {
      if (is_nested[key]) nested.push_back(key);
      if (!is_nested[key]) add_column(key);
    }
    note_nested(heading_.source, nested, notes);
  }

  void parse(std::string_view text, std::size_t first, const Selection& selection,
             Block& block) const {
    block.reset(heading_, selection);
    std::vector<bool> is_wanted(heading_.names.size());
    for (const Column& column : block.table.columns) is_wanted[column.position] = true;
    for (const std::size_t position : selection.copied) is_wanted[position] = true;
    std::vector<std::string> cells(heading_.names.size());
    // Most lines have their keys in the order of the line before.
    std::vector<std::pair<std::string, std::optional<std::size_t>>> recent;
    for_each_json_line(text, first, heading_.source, [&](const JsonLine& line) {
      for (std::string& cell : cells) cell.clear();
      std::size_t index = 0;
      line.visit([&](std::string_view key, std::optional<std::string_view> cell) {
        if (index == recent.size()) recent.emplace_back(key, position_of(key));
        if (recent[index].first != key) recent[index] = {std::string(key), position_of(key)};
        const std::optional<std::size_t> position = recent[index++].second;
        if (!position || !is_wanted[*position]) return;
        if (!cell)
          throw line.refusal(quote(key) + " holds a list or an object",
                             "give it a number, a text or null");
        cells[*position] = *cell;
      });
      block.add_row(std::span<const std::string>(cells), line.number, selection);
    });
  }

  Heading heading_;
  bool is_pipe_;
  LineRuns runs_;
  std::deque<LineRun> held_;
  std::map<std::string, std::size_t, std::less<>> positions_, folded_;
};

}  // namespace

std::unique_ptr<TableReader> open_jsonl(ByteSource bytes, const Path& file, const Dialect& dialect,
                                        const Expected& expected, Notes& notes) {
  return std::make_unique<JsonLinesReader>(std::move(bytes), file, dialect, expected, notes);
}

}  // namespace vnet
