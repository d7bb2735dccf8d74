#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The report's building blocks. Arguments are markup, already escaped, unless they are named
// `text`.
namespace vnet::html {

[[nodiscard]] std::string page(std::string_view title_text, std::string_view body);

/// A heading and a grid of cards; nothing if there are no cards.
[[nodiscard]] std::string section(std::string_view title, std::string_view cards);
[[nodiscard]] std::string card(std::string_view title, std::string_view content,
                               std::string_view caption = {});
[[nodiscard]] std::string wide_card(std::string_view title, std::string_view content,
                                    std::string_view caption = {});

/// The first column holds names and the others figures.
[[nodiscard]] std::string table(const std::vector<std::string>& heads,
                                std::span<const std::vector<std::string>> rows);

/// A name from the user's data, shortened to `length`, with the whole of it as a tooltip.
[[nodiscard]] std::string name(std::string_view text, std::size_t length = 40);

}  // namespace vnet::html
