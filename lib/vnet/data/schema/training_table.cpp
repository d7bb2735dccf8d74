#include "vnet/data/schema/training_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "vnet/data/schema/arrays.hpp"

namespace vnet {
namespace {

// Images stay bytes unless the config asks for something that only columns can do.
bool keeps_bytes(const Heading& heading, const DataSpec& data, const Scale& scale) {
  const bool plain_scale = scale.kind == Scale::Kind::none ||
                           (scale.kind == Scale::Kind::divide && suits_bytes(scale.divisor));
  return heading.holds_bytes && plain_scale && data.columns.empty() && data.features.empty() &&
         data.ignore.empty() && data.categorical.empty() && data.cells.missing.empty() &&
         data.target.empty() && !data.weight && data.split.by == SplitSpec::By::chance &&
         data.monotone.empty() && !data.exposure && data.task != Task::reconstruction;
}

void note_dim_images(const Table& table, Notes& notes) {
  constexpr int dim = 64;
  if (std::ranges::any_of(table.pixels->storage(), [](std::uint8_t byte) { return byte >= dim; }))
    return;
  const int highest = std::ranges::max(table.pixels->storage());
  if (highest > 0)
    notes.notice(
        {Topic::settings},
        fmt::format("the bytes of {} go up to only {}, but are divided by 255; --set data.scale={} "
                    "may train much better",
                    table.source, highest, highest));
}

}  // namespace

TrainingTable read_training_table(const Source& source, Extent extent, const SchemaJob& job,
                                  Notes& notes) {
  const DataSpec& data = job.data;
  const auto reader = open_table(
      source, data.dialect, {.names = data.target, .requested = mentioned_columns(data)}, notes);
  const Heading& heading = reader->heading();
  const Scale scale =
      data.scale.value_or(heading.holds_bytes ? Scale{Scale::Kind::divide, 255} : Scale{});
  auto [schema, selection, constraints] = stated_schema(data, heading);
  if (!heading.is_named && heading.traits.is_text && !data.dialect.header.has_value()) {
    notes.notice(
        {Topic::layout},
        fmt::format(
            "{} has no header, so its columns are named 1 to {}; data.header overrides this",
            heading.source, heading.names.size()));
  }

  selection.extent = extent;
  selection.pixels = keeps_bytes(heading, data, scale);
  if (selection.pixels)
    std::erase_if(selection.columns, [](const Column& one) { return one.role == Role::feature; });
  Table table = read_table(*reader, selection, job.threads);
  if (table.pixels && !data.scale && table.pixels->size() > 0) note_dim_images(table, notes);
  schema = infer_schema(table, std::move(schema), job, notes);
  join_arrays(table, schema, heading.arrays);
  // A reconstruction's error counts as a last column, which no file has.
  const std::size_t columns = data.task == Task::reconstruction
                                  ? heading.names.size() - heading.labels + 1
                                  : heading.names.size();
  return {.table = std::move(table),
          .schema = std::move(schema),
          .file_columns = columns,
          .scale = scale,
          .constraints = std::move(constraints)};
}

}  // namespace vnet
