#include "vnet/data/schema/arrays.hpp"

#include <algorithm>

#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// The columns of a table have units of their own, and many of them hold counts or flags.
bool are_floats_of_like_spread(std::span<const Column> columns, std::size_t table_rows) {
  constexpr std::size_t enough_rows = 1'000;
  const RowList rows = even_sample(all_rows(table_rows), enough_rows);
  std::vector<double> spreads;
  std::vector<double> values(rows.size());
  std::size_t whole_columns = 0;
  for (const Column& column : columns) {
    if (column.kind != ColumnKind::number || column.count_missing() > 0) return false;
    std::ranges::transform(rows, values.begin(), [&](auto row) { return column.value(row); });
    whole_columns +=
        std::ranges::all_of(values, [](double x) { return x == std::floor(x); }) ? 1 : 0;
    spreads.push_back(standard_scaling(values).scale);
  }
  // The first components of an embedding are often far wider than the rest, and a few may be idle.
  const double median = quantile(spreads, 0.5);
  return 10 * whole_columns <= columns.size() && std::ranges::max(spreads) <= 20 * median &&
         4 * quantile(spreads, 0.1) >= median;
}

}  // namespace

void join_arrays(Table& table, Schema& schema, std::span<const ArrayColumns> arrays) {
  constexpr std::size_t fewest_elements = 64;
  for (const ArrayColumns& array : arrays) {
    std::span specs = std::span(schema.columns).subspan(array.first, array.count);
    // Targets and weights may be numbered on from an array's columns.
    while (!specs.empty() && !specs.back().is_input) specs = specs.first(specs.size() - 1);
    if (specs.size() < fewest_elements || std::ranges::any_of(specs, [](const ColumnSpec& spec) {
          return spec.role != Role::feature || spec.origin == Origin::user || spec.is_by_rule;
        }))
      continue;
    const std::span columns(std::ranges::find(table.columns, array.first, &Column::position),
                            specs.size());
    if (!are_floats_of_like_spread(columns, table.rows)) continue;
    const auto list =
        std::make_shared<List>(List{.name = array.name, .size = specs.size(), .is_array = true});
    for (std::size_t i = 0; i < specs.size(); ++i) {
      columns[i].part = {list, i};
      specs[i].kind = ColumnKind::vector;
      specs[i].array = array.name;
      specs[i].decide(Origin::inferred, "an array of floats of like spread");
    }
  }
}

}  // namespace vnet
