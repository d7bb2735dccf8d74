#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a column's name says about it. Only words that many tables have belong here.
namespace vnet {

/// Splits a name at marks, digits and camel case, and gives its words in lower case. `#` is "no".
[[nodiscard]] std::vector<std::string> words_of(std::string_view name);

/// Whether it is like `id`, `ProductID` or `userid`, but not like `acid`.
[[nodiscard]] bool names_an_id(std::string_view name);
/// Whether it names an id, or is like `zip` or `dept_code`.
[[nodiscard]] bool names_a_code(std::string_view name);
/// Whether it is like `index` or `Unnamed: 0`, as the numbers of the rows are.
[[nodiscard]] bool names_the_rows(std::string_view name);
/// Whether it is like `Serial No` or `ticket_number`, which may also be a count.
[[nodiscard]] bool names_a_number(std::string_view name);

/// Whether it stands for a person or a subject, as `patient`, `user_id` and a bare `id` do.
[[nodiscard]] bool names_a_subject(std::string_view name);
/// The same, except that a bare `id` may be anything's.
[[nodiscard]] bool names_a_person(std::string_view name);
/// Whether it stands for a subject or another thing that gets a number, as `school` does.
[[nodiscard]] bool names_a_thing(std::string_view name);
/// Whether it is like `class` or `soil_type`.
[[nodiscard]] bool names_a_class(std::string_view name);

/// Whether it has a word such as `day` or `step`.
[[nodiscard]] bool names_a_time(std::string_view name);
/// Whether it names a time, or has a word such as `price` or `height`.
[[nodiscard]] bool names_a_quantity(std::string_view name);

}  // namespace vnet
