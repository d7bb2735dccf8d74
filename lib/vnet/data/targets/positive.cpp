#include "vnet/data/targets/positive.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

// Whether the label `yes` affirms what `no` denies. Both are in lower case.
bool affirms(const std::string& yes, const std::string& no) {
  using Pair = std::pair<std::string_view, std::string_view>;
  constexpr std::array pairs{Pair{"y", "n"},     Pair{"t", "f"},    Pair{"positive", "negative"},
                             Pair{"pos", "neg"}, Pair{"on", "off"}, Pair{"present", "absent"}};
  constexpr std::array negations{"no ",  "no_",  "no-",  "not ", "not_",
                                 "not-", "non-", "non_", "non "};
  return yes == "true" || yes == "yes" || std::ranges::count(pairs, Pair{yes, no}) > 0 ||
         std::ranges::any_of(negations, [&](const char* word) { return no == word + yes; });
}

std::optional<std::size_t> positive_by_labels(const std::vector<std::string>& classes) {
  const std::optional<double> first = plain_number(classes[0]);
  const std::optional<double> second = plain_number(classes[1]);
  if (first && second) return *first > *second ? 0 : 1;
  const auto says_yes = [&](std::size_t index) {
    return affirms(ascii_lower(classes[index]), ascii_lower(classes[1 - index]));
  };
  if (says_yes(0) == says_yes(1)) return std::nullopt;
  return says_yes(0) ? 0 : 1;
}

}  // namespace

Targets with_evident_positive(Targets targets, const Truth& truth) {
  if (const std::optional<std::size_t> labelled = positive_by_labels(targets.classes)) {
    targets.positive = *labelled;
    return targets;
  }
  RowList rows = all_rows(truth.shape(0));
  std::erase_if(rows, [&](std::uint32_t row) { return !has_targets(truth, row); });
  const std::vector<std::size_t> counts = count_strata(targets, truth, rows);
  if (counts[0] != counts[1]) targets.positive = counts[0] < counts[1] ? 0 : 1;
  targets.is_positive_in_doubt = 5 * counts[targets.positive] > 2 * rows.size();
  return targets;
}

void require_settled_positive(const Targets& targets, std::string_view setting) {
  if (!targets.is_positive_in_doubt) return;
  const std::string& rarer = targets.classes[targets.positive];
  throw Error(Failure::usage,
              fmt::format("{} could be about {} or about {}, which are nearly as common", setting,
                          quote(rarer), quote(targets.classes[1 - targets.positive])),
              "name the class in data.positive, as in " + set_flag("data.positive", rarer));
}

}  // namespace vnet
