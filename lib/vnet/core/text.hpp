#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vnet {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// Without leading and trailing white space, no-break spaces included.
[[nodiscard]] std::string_view trim(std::string_view text);

[[nodiscard]] std::string ascii_lower(std::string_view text);

/// Whether two type names are equal, ignoring case and underscores.
[[nodiscard]] bool same_name(std::string_view a, std::string_view b);

/// The composed Unicode form (NFC) of valid UTF-8.
[[nodiscard]] std::string composed(std::string_view text);

/// The composed form with letter case folded, for comparing what people typed.
[[nodiscard]] std::string case_folded(std::string_view text);

/// Full-width letters, digits and signs, as East Asian keyboards type them, as ASCII. Not NFKC,
/// which would also turn 10² into 102.
[[nodiscard]] std::string narrowed(std::string_view text);

/// The offset of the first byte that is NUL or not part of valid UTF-8.
[[nodiscard]] std::optional<std::size_t> find_invalid_utf8(std::string_view text);

[[nodiscard]] std::size_t code_points(std::string_view text);

/// How many terminal cells the text takes.
[[nodiscard]] std::size_t display_width(std::string_view text);

/// Control characters and invalid bytes as `\xNN` escapes, so that they cannot drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// At most `length` code points, with an ellipsis if any were cut.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t length);

/// A user's value as a message shows it: shortened, printable and in quotes.
[[nodiscard]] std::string quote(std::string_view text);

/// `"a" and "b"`, shortened so that what tells them apart stays in view.
[[nodiscard]] std::string quote_both(std::string_view a, std::string_view b);
/// `"a", "b" and 3 more`.
[[nodiscard]] std::string quote_list(std::span<const std::string> items, std::size_t most = 12);

[[nodiscard]] std::string join(std::span<const std::string> items, std::string_view between);

/// `1,200`
[[nodiscard]] std::string with_commas(std::size_t count);

/// `1 row`, `1,200 rows`.
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// Whether `text` matches a pattern in which `*` stands for any run of characters.
[[nodiscard]] bool matches(std::string_view pattern, std::string_view text);

/// The candidate that `word` is most likely a slip for, if any is close.
[[nodiscard]] std::optional<std::string> nearest(std::string_view word,
                                                 std::span<const std::string> candidates);

/// A hint for an unknown `word`: the nearest valid one, and the choices if they are few.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string> candidates);

}  // namespace vnet
