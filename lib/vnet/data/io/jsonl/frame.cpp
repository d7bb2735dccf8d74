#include "vnet/data/io/jsonl/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/jsonl/nesting.hpp"

namespace vnet {
namespace {

// Values are passed on as text, so no digit is lost, and the reader of lines finds any fault in
// them.
struct Member {
  std::string key;  // It has its quotes. An array's element has its index in place of one.
  std::string_view value;
};
using Members = std::vector<Member>;

bool is_container(std::string_view value) {
  return value.starts_with('{') || value.starts_with('[');
}

Members members_in(std::string_view container) {
  Members members;
  JsonNesting nesting;
  std::string key;
  for (std::size_t start = 1, i = 0; i < container.size(); ++i) {
    const char byte = container[i];
    if (!nesting.is_structure(byte)) continue;
    if (nesting.depth() > 1 || (nesting.depth() == 1 && byte != ':' && byte != ',')) continue;
    const std::string_view piece = trim(container.substr(start, i - start));
    start = i + 1;
    if (byte == ':') {
      key = piece;
    } else if (!piece.empty()) {
      members.push_back({container.front() == '[' ? std::to_string(members.size()) : key, piece});
    }
  }
  return members;
}

std::string_view unquoted(std::string_view key) {
  return key.size() > 1 && key.starts_with('"') ? key.substr(1, key.size() - 2) : key;
}

std::string_view value_of(const Members& members, std::string_view key) {
  const auto found =
      std::ranges::find(members, key, [](const Member& member) { return unquoted(member.key); });
  return found != members.end() ? found->value : "";
}

struct FrameRow {
  std::string label;
  std::string cells{};

  void add(std::string_view column, std::string_view value) {
    cells += fmt::format("{}\"{}\":{}", cells.empty() ? "" : ",", unquoted(column), value);
  }
};
using FrameRows = std::vector<FrameRow>;

// Labels that are more than numbers of rows become the unnamed first column, as they do in CSV.
std::string lines_of(const FrameRows& rows) {
  const bool has_labels = std::ranges::any_of(rows, [](const FrameRow& row) {
    return !std::ranges::all_of(unquoted(row.label), is_digit);
  });
  std::string text;
  for (const auto& [label, cells] : rows)
    text += has_labels ? fmt::format("{{\"Unnamed: 0\":\"{}\",{}}}\n", unquoted(label), cells)
                       : '{' + cells + "}\n";
  return text;
}

// These are the layouts "split", "table" and "values". Without names, columns count from 1.
FrameRows listed_rows(const Members& listed, const Members& names, const Members& labels,
                      const std::string& source) {
  FrameRows rows;
  for (const auto& [index, value] : listed) {
    FrameRow& row = rows.emplace_back(
        FrameRow{rows.size() < labels.size() ? std::string(labels[rows.size()].value) : index});
    const Members cells = members_in(value);
    if (!is_container(value) || (!names.empty() && cells.size() != names.size()))
      throw Error(Failure::file,
                  fmt::format("{}, row {}: it lacks a value for each column", source, rows.size()),
                  "write the file anew with DataFrame.to_json");
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string own = value.starts_with('{') ? cells[i].key : std::to_string(i + 1);
      row.add(names.empty() ? own : names[i].value, cells[i].value);
    }
  }
  return rows;
}

// The layouts "columns" and "index" are each other's transpose. The side with the expected names
// has the columns, or else the shorter side.
FrameRows rows_of_grid(const Members& outer, std::span<const std::string> names) {
  const auto has_name = [&](const Members& members) {
    return std::ranges::any_of(
        names, [&](const std::string& name) { return !value_of(members, name).empty(); });
  };
  const Members first = members_in(outer.front().value);
  const bool is_by_column =
      outer.front().value.starts_with('[') ||
      (has_name(outer) != has_name(first) ? has_name(outer) : outer.size() <= first.size());
  FrameRows rows;
  std::unordered_map<std::string, std::size_t> numbers;
  for (const Member& line : outer) {
    for (const Member& cell : members_in(line.value)) {
      const auto [found, is_new] =
          numbers.try_emplace(is_by_column ? cell.key : line.key, rows.size());
      if (is_new) rows.push_back({found->first});
      rows[found->second].add(is_by_column ? line.key : cell.key, cell.value);
    }
  }
  return rows;
}

// Gives the file's text on one line if it is one container that holds only containers, and else no
// text. It stops at the first sign against that, so a large file of JSON Lines costs only one line.
std::string text_of_frame(ByteSource bytes) {
  // The rows' lines repeat the names, and are held beside this text.
  constexpr double growth = 6;
  std::string text;
  JsonNesting nesting;
  char last_structure = 0;
  std::string piece(std::size_t{64} << 10, ' ');
  while (const std::size_t count = bytes.read(piece)) {
    for (const char byte : std::string_view(piece).substr(0, count)) {
      const bool is_outside = nesting.depth() == 0;
      const bool is_structure = nesting.is_structure(byte);
      if (is_structure && trim({&byte, 1}).empty()) continue;
      if (is_outside && text.empty() && nesting.depth() == 0) continue;  // It is a byte-order mark.
      if (is_outside && !text.empty()) return "";
      // A colon or a bracket of the outer container is followed by a value.
      const bool starts_value =
          last_structure == ':' || (last_structure == '[' && text.size() == 1);
      if (starts_value && byte != '[' && (byte != '{' || text.front() == '[')) return "";
      last_structure = is_structure && nesting.depth() == 1 ? byte : '\0';
      text += byte;
    }
    require_memory(growth * static_cast<double>(text.size()), "holding " + bytes.name());
  }
  return nesting.depth() == 0 ? std::move(text) : std::string();
}

}  // namespace

std::optional<ByteSource> frame_as_lines(const ByteSource& bytes,
                                         std::span<const std::string> names) {
  const std::string text = bytes.can_restart() ? text_of_frame(bytes.restarted()) : "";
  const Members outer = members_in(text);
  if (outer.empty()) return std::nullopt;
  const std::string_view data = value_of(outer, "data");
  const auto list = [&](std::string_view key) { return members_in(value_of(outer, key)); };
  const bool lists_rows = data.starts_with('[') && is_container(data.substr(1));
  const auto lines = std::make_shared<const std::string>(lines_of(
      text.starts_with('[') ? listed_rows(outer, {}, {}, bytes.name())
      : lists_rows ? listed_rows(members_in(data), list("columns"), list("index"), bytes.name())
                   : rows_of_grid(outer, names)));
  return ByteSource(bytes.name(), lines->size(), [lines] {
    return [lines, taken = std::size_t{0}](std::span<char> into) mutable {
      const std::size_t count = lines->copy(into.data(), into.size(), taken);
      taken += count;
      return count;
    };
  });
}

}  // namespace vnet
