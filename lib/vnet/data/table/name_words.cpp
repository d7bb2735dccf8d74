#include "vnet/data/table/name_words.hpp"

#include <algorithm>
#include <array>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

// Each list has its words between spaces.
constexpr std::string_view id_words = " id uid uuid guid key ";
constexpr std::string_view code_words = " code zip zipcode postcode postalcode sku ";
constexpr std::string_view number_words = " no nr nbr num number ";
constexpr std::string_view subject_words =
    " subject subj participant respondent person individual patient user customer client member"
    " student pupil employee player speaker donor animal ";
constexpr std::string_view thing_words =
    " school hospital clinic firm company shop store branch department team household family"
    " country state province region county district city town village site station"
    " product item brand batch ";
constexpr std::string_view class_words = " class label type category kind digit cluster group ";
constexpr std::string_view time_words =
    " t time date year month week day hour minute second period step trend age ";
constexpr std::string_view quantity_words =
    " amount count total sum mean median avg value score rating rank level rate price cost income"
    " salary wage revenue sale population pop size area volume length width height depth weight"
    " distance altitude elevation duration dose ";

bool is_among(std::string_view list, std::string_view word) {
  return list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

bool has_word_among(std::string_view list, std::string_view name) {
  return std::ranges::any_of(words_of(name), [&](std::string_view word) {
    return is_among(list, word) ||
           (word.ends_with('s') && is_among(list, word.substr(0, word.size() - 1)));
  });
}

// Whether a word that ends in "id" is a word of its own.
bool is_plain_word(std::string_view word) {
  return std::ranges::any_of(
      std::array{"aid", "oid", "uid", "bid", "kid", "mid", "acid", "lipid", "rapid", "valid",
                 "solid", "grid", "hybrid", "rigid", "covid"},
      [&](std::string_view ending) { return word.ends_with(ending); });
}

// A name's words, and the word after them that says how their thing is told apart, such as "id".
struct NameParts {
  std::vector<std::string> stem;
  std::string suffix{};

  explicit NameParts(std::string_view name) : stem(words_of(name)) {
    // In "ID#" the first of the two counts.
    while (!stem.empty() && (is_among(id_words, stem.back()) || is_among(code_words, stem.back()) ||
                             is_among(number_words, stem.back()) || stem.back() == "name")) {
      suffix = std::move(stem.back());
      stem.pop_back();
    }
    if (stem.empty() || !suffix.empty()) return;
    if (stem.front() == "id") {
      stem.erase(stem.begin());
      suffix = "id";
      return;
    }
    for (const std::string_view ending : {"id", "num"}) {
      const std::string& last = stem.back();
      if (!last.ends_with(ending)) continue;
      const std::string rest = last.substr(0, last.size() - ending.size());
      if (is_plain_word(last) && !is_among(subject_words, rest) && !is_among(thing_words, rest))
        return;
      stem.back() = rest;
      suffix = ending;
      return;
    }
  }

  // Without a suffix, "distance to school" is no school.
  [[nodiscard]] bool names_one_of(std::string_view nouns) const {
    return !stem.empty() && is_among(nouns, stem.back()) &&
           (stem.size() == 1 || is_among(id_words, suffix));
  }
};

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  std::vector<std::string> words;
  char before = ' ';
  for (const char c : name) {
    if (c == '#') words.emplace_back("no");
    if (is_letter(c) && (!is_letter(before) || (is_small(before) && !is_small(c))))
      words.emplace_back();
    if (is_letter(c)) words.back() += ascii_lower({&c, 1});
    before = c;
  }
  return words;
}

bool names_an_id(std::string_view name) { return is_among(id_words, NameParts(name).suffix); }

bool names_a_code(std::string_view name) {
  const NameParts parts(name);
  // "Lines of code" are a count.
  return is_among(id_words, parts.suffix) ||
         (is_among(code_words, parts.suffix) && (parts.stem.empty() || parts.stem.back() != "of"));
}

bool names_the_rows(std::string_view name) {
  return is_among(" unnamed index idx row rownames rownumber no serial ", join(words_of(name), ""));
}

bool names_a_number(std::string_view name) {
  return is_among(number_words, NameParts(name).suffix);
}

bool names_a_subject(std::string_view name) {
  const NameParts parts(name);
  // A customer's postcode is shared with other customers.
  if (is_among(code_words, parts.suffix) && parts.suffix != "code") return false;
  return parts.names_one_of(subject_words) || (parts.stem.empty() && parts.suffix == "id");
}

bool names_a_person(std::string_view name) {
  const NameParts parts(name);
  return names_a_subject(name) && !parts.stem.empty();
}

bool names_a_thing(std::string_view name) {
  return names_a_subject(name) || NameParts(name).names_one_of(thing_words);
}

bool names_a_class(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return names_a_code(name) || (!words.empty() && is_among(class_words, words.back()));
}

bool names_a_time(std::string_view name) { return has_word_among(time_words, name); }

bool names_a_quantity(std::string_view name) {
  return names_a_time(name) || has_word_among(quantity_words, name);
}

}  // namespace vnet
