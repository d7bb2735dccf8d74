#include "vnet/core/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace vnet {
namespace {

struct CodePoint {
  utf8proc_int32_t value;  // negative for a byte that is not valid UTF-8
  std::size_t bytes;
};

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

CodePoint first_code_point(std::string_view text) {
  utf8proc_int32_t value = -1;
  const auto bytes = utf8proc_iterate(bytes_of(text), std::ssize(text), &value);
  return bytes > 0 ? CodePoint{value, static_cast<std::size_t>(bytes)} : CodePoint{-1, 1};
}

// Written without an early exit so that it vectorises: every byte of a CSV file passes here.
bool is_plain_ascii(std::string_view text) {
  unsigned char seen = 0;
  for (const char c : text) seen |= static_cast<unsigned char>(c | (c - 1));
  return seen < 0x80;
}

std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(bytes_of(text), std::ssize(text), &result,
                                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (length < 0) return std::string(text);
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(length)};
}

// Bidirectional overrides reorder the text around them, so they count as controls.
bool is_control(utf8proc_int32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x202a && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

// What PyTorch and scikit-learn users type, where it is too unlike vnet's word to pass for a slip.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> python_names{
    {{"lr", "learning_rate"}, {"roc_auc", "auc"}, {"--model", "--weights"}}};

// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_space(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool same_name(std::string_view a, std::string_view b) {
  const auto bare = [](std::string_view name) {
    std::string lower = ascii_lower(name);
    std::erase(lower, '_');
    return lower;
  };
  return bare(a) == bare(b);
}

std::string composed(std::string_view text) {
  return is_plain_ascii(text) ? std::string(text) : mapped(text, UTF8PROC_COMPOSE);
}

std::string case_folded(std::string_view text) {
  return is_plain_ascii(text) ? ascii_lower(text)
                              : mapped(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

std::string narrowed(std::string_view text) {
  constexpr utf8proc_int32_t first_wide = 0xff01;
  std::string narrow;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    if (point.value >= first_wide && point.value <= first_wide + ('~' - '!')) {
      narrow += static_cast<char>(point.value - first_wide + '!');
    } else {
      narrow += text.substr(0, point.bytes);
    }
    text.remove_prefix(point.bytes);
  }
  return narrow;
}

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  constexpr std::size_t stretch = 256;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(at + stretch, text.size());
    if (is_plain_ascii(text.substr(at, stretch))) at = end;
    while (at < end) {
      const CodePoint point = first_code_point(text.substr(at));
      if (point.value <= 0) return at;
      at += point.bytes;
    }
  }
  return std::nullopt;
}

std::size_t code_points(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    width += point.value < 0 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(point.value));
    text.remove_prefix(point.bytes);
  }
  return width;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    if (point.value > 0xff && is_control(point.value)) {
      shown += fmt::format("\\u{:04x}", point.value);
    } else if (is_control(point.value)) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[point.bytes - 1]));
    } else {
      shown += text.substr(0, point.bytes);
    }
    text.remove_prefix(point.bytes);
  }
  return shown;
}

std::string shortened(std::string_view text, std::size_t length) {
  if (code_points(text) <= length) return std::string(text);
  std::size_t end = 0;
  for (std::size_t kept = 1; kept < length; ++kept) end += first_code_point(text.substr(end)).bytes;
  return std::string(text.substr(0, end)) + "…";
}

std::string quote(std::string_view text) { return '"' + printable(shortened(text, 60)) + '"'; }

std::string quote_both(std::string_view a, std::string_view b) {
  constexpr std::size_t context = 24;
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  std::size_t start = same - std::min(same, context);
  while (start > 0 && (a[start] & 0xc0) == 0x80) --start;
  const std::string lead = start > 0 ? "…" : "";
  return quote(lead + std::string(a.substr(start))) + " and " +
         quote(lead + std::string(b.substr(start)));
}

std::string quote_list(std::span<const std::string> items, std::size_t most) {
  std::vector<std::string> shown;
  for (const std::string& item : items.first(std::min(most, items.size()))) {
    shown.push_back(quote(item));
  }
  const std::string list = join(shown, ", ");
  return items.size() > most ? fmt::format("{} and {} more", list, items.size() - most) : list;
}

std::string join(std::span<const std::string> items, std::string_view between) {
  std::string text;
  for (const std::string& item : items) {
    if (&item != items.data()) text += between;
    text += item;
  }
  return text;
}

std::string with_commas(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string counted(std::size_t count, std::string_view noun) {
  const std::string digits = with_commas(count);
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with("ry")) return fmt::format("{} {}ies", digits, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", digits, noun, noun.ends_with('s') ? "es" : "s");
}

// Not fnmatch: column names such as "mass [kg]" and "done?" must match themselves.
bool matches(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const std::size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t longest_compared = 64;
  for (const auto& [theirs, ours] : python_names) {
    if (same_name(word, theirs) && std::ranges::count(candidates, ours) > 0)
      return std::string(ours);
  }
  const std::string wanted = case_folded(word).substr(0, longest_compared);
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(wanted.size() / 3, 1) + 1;
  for (const std::string& candidate : candidates) {
    const std::string offered = case_folded(candidate).substr(0, longest_compared);
    const bool contains =
        std::min(wanted.size(), offered.size()) >= 4 &&
        (offered.find(wanted) != std::string::npos || wanted.find(offered) != std::string::npos);
    std::size_t distance = edit_distance(wanted, offered);
    if (contains) distance = std::min(distance, std::max<std::size_t>(wanted.size() / 3, 1));
    if (distance < best_distance && distance < std::max(wanted.size(), offered.size())) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t few = 8;
  constexpr std::size_t most_listed = 40;
  if (candidates.empty()) return "leave it out";
  std::string choices = "the choices are " + quote_list(candidates, most_listed);
  const auto close = nearest(word, candidates);
  if (!close) return choices;
  const std::string question = fmt::format("did you mean {}?", quote(*close));
  return candidates.size() <= few ? fmt::format("{} ({})", question, choices) : question;
}

}  // namespace vnet
