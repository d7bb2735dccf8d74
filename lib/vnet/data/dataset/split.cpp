#include "vnet/data/dataset/split.hpp"

#include <fmt/format.h>

#include "vnet/core/text.hpp"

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

double time_at(const Column& column, std::size_t row) {
  if (column.holds_texts()) {
    throw Error(
        Failure::usage,
        fmt::format("data.split: column {} holds neither dates nor numbers", quote(column.name)),
        "name a column of times, or say how its dates are written in data.date_format");
  }
  return column.is_missing(row) ? -1e300 : column.value(row);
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
