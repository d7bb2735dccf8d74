#include "vnet/data/dataset/split.hpp"

#include <fmt/format.h>

#include "vnet/core/text.hpp"
#include "vnet/data/series/times.hpp"

namespace vnet {
namespace {

std::string too_few(const Splitting& splitting, std::size_t rows) {
  const SplitSpec& split = splitting.data.split;
  return fmt::format("{}: {} {} too few", splitting.table.source,
                     split.by == SplitSpec::By::chance
                         ? counted(rows, "row")
                         : "the different values of " + quote(split.column),
                     rows == 1 ? "is" : "are");
}

}  // namespace

std::vector<double> times_to_split_by(const Table& table) {
  std::vector<double> times = split_times(table);
  std::ranges::replace_if(times, [](double time) { return std::isnan(time); }, -1e300);
  return times;
}

RowList without(const RowList& rows, const RowList& unwanted) {
  RowList rest;
  std::ranges::set_difference(rows, unwanted, std::back_inserter(rest));
  return rest;
}

Error too_few_for_share(const Splitting& splitting, std::size_t rows, double share,
                        std::string_view key) {
  return {Failure::file,
          fmt::format("{} to hold out a share of {} for {}", too_few(splitting, rows), share, key),
          "use more rows, or change the share"};
}

Error too_few_for_folds(const Splitting& splitting, std::size_t rows, std::size_t folds,
                        const std::string& setting, const std::string& remedy) {
  return {Failure::file,
          fmt::format("{} for the {} folds of {}", too_few(splitting, rows), folds, setting),
          "use more rows, or " + remedy};
}

}  // namespace vnet
