#include "vnet/data/io/column_names.hpp"

#include <fmt/format.h>

#include <charconv>

#include "vnet/core/error.hpp"
#include "vnet/data/io/csv/preview.hpp"

namespace vnet {
namespace {

std::string loose(std::string_view name) {
  name = csv::without_comment_mark(trim(name));
  const bool in_single_quotes = name.size() > 2 && name.front() == '\'' && name.back() == '\'';
  return case_folded(in_single_quotes ? name.substr(1, name.size() - 2) : name);
}

}  // namespace

ColumnNames::ColumnNames(const Heading& heading) : heading_(&heading) {
  for (std::size_t i = 0; i < heading.names.size(); ++i) {
    exact_.emplace(heading.names[i], i);
    folded_.emplace(loose(heading.names[i]), i);
  }
}

std::optional<std::size_t> ColumnNames::named(std::string_view name) const {
  if (const auto found = exact_.find(composed(name)); found != exact_.end()) return found->second;
  const std::string key = loose(name);
  return folded_.count(key) == 1 ? std::optional(folded_.find(key)->second) : std::nullopt;
}

std::vector<std::size_t> ColumnNames::find(const std::string& word) const {
  if (const auto position = named(word)) return {*position};
  const std::vector<std::string>& names = heading_->names;
  long number = 0;
  const char* const end = word.data() + word.size();
  if (std::from_chars(word.data(), end, number).ptr == end && number != 0 &&
      number <= std::ssize(names) && number >= -std::ssize(names)) {
    return {static_cast<std::size_t>(number > 0 ? number - 1 : std::ssize(names) + number)};
  }
  std::vector<std::size_t> found;
  const std::string pattern = case_folded(word);
  for (std::size_t i = 0; i < names.size() && word.find('*') != std::string::npos; ++i) {
    if (matches(pattern, case_folded(names[i]))) found.push_back(i);
  }
  return found;
}

std::vector<std::size_t> ColumnNames::resolve(const std::string& word, std::string_view key) const {
  if (std::vector<std::size_t> found = find(word); !found.empty()) return found;
  const auto close = heading_->is_named ? nearest(word, heading_->names) : std::nullopt;
  throw Error(Failure::usage,
              fmt::format("{}: {} has no column {}", key, heading_->source, quote(word)),
              (close ? fmt::format("did you mean {}? ", quote(*close)) : "") + listing());
}

std::vector<std::size_t> ColumnNames::resolve_all(std::span<const std::string> words,
                                                  std::string_view key) const {
  std::vector<std::size_t> positions;
  std::vector<bool> seen(heading_->names.size());
  for (const std::string& word : words) {
    for (const std::size_t position : resolve(word, key)) {
      if (!seen[position]) positions.push_back(position);
      seen[position] = true;
    }
  }
  return positions;
}

std::size_t ColumnNames::resolve_one(const std::string& word, std::string_view key) const {
  const std::vector<std::size_t> found = resolve(word, key);
  if (found.size() == 1) return found.front();
  throw Error(Failure::usage,
              fmt::format("{}: {} matches {}", key, quote(word), counted(found.size(), "column")),
              "name one column");
}

std::string ColumnNames::listing() const {
  constexpr std::size_t most_listed = 40;
  if (heading_->is_named) return "the columns are " + quote_list(heading_->names, most_listed);
  return fmt::format(
      "no header was found, so the columns are 1 to {}, and -1 is the last; if the "
      "first row is a header, set data.header to true",
      heading_->names.size());
}

}  // namespace vnet
