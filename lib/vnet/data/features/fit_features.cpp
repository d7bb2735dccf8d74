#include "vnet/data/features/fit_features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/error.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/data/features/bins.hpp"
#include "vnet/data/features/marks.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// Values within the quartiles are nearly unchanged, and no outlier outweighs the other inputs.
constexpr double soft_bound = 3;

// Of a column that is mostly one value, as counts and word frequencies are, the step away from that
// value says the most. A scale from the smaller steps lets the soft bound press the larger
// together.
Scaling soft_scaling(std::span<const double> values, double median) {
  const std::vector<double> sample = spread_sample(values);
  if (2 * std::ranges::count(sample, median) <= std::ssize(sample)) {
    const double quartile_range = quantile(sample, 0.75) - quantile(sample, 0.25);
    if (quartile_range > 0) return {median, quartile_range};
  }
  std::vector<double> steps;
  for (const double value : values) {
    if (value != median) steps.push_back(std::abs(value - median));
  }
  return {median, quantile(steps, 0.25)};
}

// The feature has its range already, and its median as its fill.
Scaling fit_scaling(std::span<const double> values, const Feature& feature, const Scale& scale) {
  if (scale.is_fixed() && feature.is_quantity()) return {0, scale.divisor};
  const double range = feature.highest - feature.lowest;
  if (range == 0) return {feature.lowest, 0};
  if (scale.kind == Scale::Kind::minmax) return {feature.lowest, range};
  if (scale.kind == Scale::Kind::soft) return soft_scaling(values, feature.fill);
  const Scaling standard = standard_scaling(values);
  if (scale.kind != Scale::Kind::robust) return standard;

  // A column that is mostly one value has no range between its quartiles.
  const double quartile_range = quantile(values, 0.75) - quantile(values, 0.25);
  return {feature.fill, quartile_range > 0 ? quartile_range : standard.scale};
}

std::vector<double> present_values(const Column& column, const RowList& rows) {
  std::vector<double> values;
  for (const std::uint32_t row : rows) {
    if (!column.is_missing(row)) values.push_back(column.value(row));
  }
  return values;
}

// The longer a tail, the further out the next row may lie; and the fewer rows, the less is known.
std::pair<double, double> plausible_range(std::span<const double> values, double lowest,
                                          double highest) {
  constexpr std::size_t enough = 2'000;
  std::vector<double> some;
  for (std::size_t i = 0; i < values.size(); i += values.size() / enough + 1)
    some.push_back(values[i]);
  const double range = highest - lowest;
  const auto reach = [&](double tail) {
    return std::min(2 * tail + range * (0.1 + 8 / static_cast<double>(values.size())), 2 * range);
  };
  return {lowest - reach(quantile(some, 0.1) - lowest),
          highest + reach(highest - quantile(some, 0.9))};
}

bool embeds(std::size_t categories, const FeatureOptions& options) {
  return options.fewest_embedded_categories > 0 && categories >= options.fewest_embedded_categories;
}

// A value of one row gets no code, since a network would learn that row's target by heart.
block::Codes fit_codes(std::span<const double> values, const FeatureOptions& options) {
  std::map<double, std::size_t> counts;
  for (const double value : values) {
    if (block::Codes::can_list(value)) ++counts[value];
  }
  block::Codes codes;
  for (const auto& [value, count] : counts) {
    if (count > 1) codes.values.push_back(value);
  }
  codes.is_embedded = embeds(codes.values.size(), options);
  std::ranges::stable_sort(codes.values, std::greater{},
                           [&](double value) { return counts[value]; });
  codes.values.resize(std::min(codes.values.size(),
                               codes.is_embedded ? most_embedded_categories : most_categories));
  std::ranges::sort(codes.values);
  return codes;
}

// Decides how much the network learns of where a number lies in its range.
void fit_position_blocks(Feature& feature, std::span<const double> values,
                         const FeatureOptions& options) {
  // By its time, a network would tell each training row's level, and then ignore the past.
  if (options.has_past && feature.is_series_time) {
    feature.set(block::Scaled{{feature.fill, 0}});
    return;
  }
  const bool is_clamped = options.has_calendar && feature.is_series_time;
  if (is_clamped) feature.clamp_to_range();
  // With a bin for each week, a network would learn last Christmas as a date that never comes
  // again.
  constexpr std::size_t bins_of_a_level = 6;
  if (options.bins > 0)
    feature.set_bin_edges(
        fit_edges(values, is_clamped ? std::min(options.bins, bins_of_a_level) : options.bins));
}

// A part of a list gets one input. The first also flags a vector that is missing as a whole.
void fit_part(Feature& feature, const Column& column, const RowList& rows, const Scale& scale) {
  std::vector<double> values = present_values(column, rows);
  if (values.size() < rows.size() && feature.part.index == 0) feature.set(block::GapFlag{});
  if (values.empty()) values.push_back(0);
  const auto [lowest, highest] = std::ranges::minmax(values);
  feature.lowest = lowest;
  feature.highest = highest;
  const Scaling standard = standard_scaling(values);
  feature.fill = standard.center;
  feature.set(block::Scaled{feature.part.is_tag() ? Scaling{}
                            : scale.is_fixed()    ? Scaling{0, scale.divisor}
                                                  : standard});
}

// One scale for all elements keeps the distances and the angles between vectors.
void scale_as_a_whole(std::span<Feature> elements) {
  double squares = 0;
  for (const Feature& element : elements)
    squares += element.input_scaling().scale * element.input_scaling().scale;
  const double scale = std::sqrt(squares / static_cast<double>(elements.size()));
  for (Feature& element : elements)
    element.set(block::Scaled{{element.input_scaling().center, scale}});
}

void fit_number(Feature& feature, const Column& column, const RowList& rows,
                const FeatureOptions& options, std::vector<double>& buffer) {
  buffer.resize(rows.size());
  std::size_t count = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const std::uint32_t row : rows) {
    const double value = column.value(row);
    if (std::isnan(value)) continue;
    buffer[count++] = value;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  const std::span values(buffer.data(), count);
  if (count > 0 && count < rows.size()) feature.set(block::GapFlag{});
  if (count > 0) {
    feature.lowest = lowest;
    feature.highest = highest;
  }
  if (block::Marks marks{fit_marks(column, rows, options.flags_marks)}; marks.width() > 0)
    feature.set(std::move(marks));
  if (feature.is_time())
    feature.set(block::Cycles{
        std::ranges::any_of(values, [](double day) { return day != std::floor(day); })});
  if (!feature.get<block::Cycles>().has_time_of_day) feature.notation.zone = ZoneRule::absent;
  const std::vector<double> weighted = options.weighted_rows != nullptr
                                           ? present_values(column, *options.weighted_rows)
                                           : std::vector<double>();
  const bool has_spread =
      std::ranges::adjacent_find(weighted, std::not_equal_to{}) != weighted.end();
  const std::span<const double> typical = has_spread ? std::span<const double>(weighted) : values;
  if (count > 0) feature.fill = quantile(typical, 0.5);
  feature.set(block::Scaled{fit_scaling(typical, feature, options.scale),
                            options.scale.kind == Scale::Kind::soft ? soft_bound : 0});
  if (highest > lowest && std::isfinite(5 * (highest - lowest)))
    feature.plausible = plausible_range(values, lowest, highest);

  feature.is_series_time = options.time_position == feature.position && highest > lowest;
  if (options.has_calendar && feature.is_time() &&
      (feature.is_series_time || !options.time_position)) {
    if (block::Calendar calendar{calendar_for(values), calendar_shift(feature.notation)};
        calendar.width() > 0)
      feature.set(std::move(calendar));
  }
  if (column.may_be_codes && !feature.is_series_time) {
    if (block::Codes codes = fit_codes(values, options); !codes.values.empty())
      feature.set(std::move(codes));
  }
  fit_position_blocks(feature, values, options);
}

void check_scalable(const Feature& feature, const std::string& source) {
  const Scaling scaling = feature.input_scaling();
  const double binned_range =
      feature.find<block::Bins>() != nullptr ? feature.highest - feature.lowest : 0;
  if (std::isfinite(scaling.scale + scaling.center + feature.fill + binned_range)) return;
  throw Error(Failure::file,
              fmt::format("{}: the numbers of column {} are too large to scale", source,
                          quote(feature.name)),
              "if a huge value marks a missing one, list it in data.missing");
}

void fit_category(Feature& feature, std::vector<Category> categories,
                  const FeatureOptions& options) {
  const bool is_many = categories.size() > most_revealed_categories;
  const bool embedded = embeds(categories.size(), options);
  const std::size_t most = !embedded                 ? most_categories
                           : options.embeds_sparsely ? most_sparse_categories
                                                     : most_embedded_categories;
  // A vector that only one row trains would learn that row's target by heart.
  const std::size_t fewest_rows = embedded ? 2 : 1;
  if (is_many)
    std::erase_if(categories, [](const Category& category) {
      return category.rows == 1 && !category.spelling.empty();
    });
  // A feature needs at least one input.
  if (categories.empty()) categories.push_back({.spelling = "", .rows = 2, .other_spellings = {}});
  std::ranges::stable_sort(categories, std::greater{}, &Category::rows);
  categories.resize(
      std::min(categories.size(),
               most + (options.lists_all_codes ? most_sparse_categories : most_rare_categories)));
  for (Category& category : categories) {
    const bool stands_alone = feature.categories.size() < most && category.rows >= fewest_rows;
    (stands_alone ? feature.categories : feature.rare).push_back(std::move(category.spelling));
    for (std::string& spelling : category.other_spellings) {
      if (feature.spellings.size() < most_rare_categories)
        feature.spellings.push_back(std::move(spelling));
    }
  }
  // Sorting by key keeps the order of the inputs, whichever spelling is the most common.
  const auto by_key = [](const std::string& text) {
    return std::pair(category_key(text, false), text);
  };
  std::ranges::sort(feature.categories, {}, by_key);
  std::ranges::sort(feature.rare);
  feature.set_embedded(embedded);
}

void apply_stated_scale(std::vector<Feature>& features, const Scale& scale) {
  const auto count =
      static_cast<std::size_t>(std::ranges::count_if(features, &Feature::is_quantity));
  for (const auto& [key, values] : {std::pair("mean", &scale.means), {"std", &scale.deviations}}) {
    if (values->size() == 1 || values->size() == count) continue;
    throw Error(Failure::usage,
                fmt::format("data.scale.{} has {}, but the features have {} of numbers", key,
                            counted(values->size(), "value"), counted(count, "column")),
                "give one value for all, or one for each in the order that vnet check shows");
  }
  std::size_t index = 0;
  for (Feature& feature : features) {
    if (!feature.is_quantity()) continue;
    auto scaled = feature.get<block::Scaled>();
    scaled.scaling = {scale.means[index % scale.means.size()],
                      scale.deviations[index % scale.deviations.size()]};
    feature.set(scaled);
    ++index;
  }
}

// A pixel at the edge may be dark in all of training, and still be as bright as any other later.
void share_one_range(std::vector<Feature>& pixels) {
  const double lowest = std::ranges::min(pixels, {}, &Feature::lowest).lowest;
  const double highest = std::ranges::max(pixels, {}, &Feature::highest).highest;
  for (Feature& pixel : pixels) {
    pixel.lowest = lowest;
    pixel.highest = highest;
    pixel.plausible.reset();
  }
}

std::vector<Feature> pixel_features(std::size_t width, const Scale& scale) {
  std::vector<Feature> features;
  for (std::size_t i = 0; i < width; ++i) {
    features.push_back({.name = std::to_string(i + 1),
                        .position = i,
                        .highest = 255,
                        .blocks = {block::Scaled{{0, scale.divisor}}}});
  }
  return features;
}

}  // namespace

std::vector<Feature> fit_features(const Table& table, const RowList& rows,
                                  const FeatureOptions& options, std::size_t threads,
                                  Notes& notes) {
  if (table.pixels) return pixel_features(table.pixels->shape(1), options.scale);
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  std::vector<Feature> features(columns.size());
  std::vector<std::vector<Category>> categories(columns.size());
  std::vector<std::vector<double>> buffers(threads);
  parallel_for(threads_for_cells(threads, rows.size() * columns.size()), columns.size(),
               [&](std::size_t i, std::size_t worker) {
                 const Column& column = *columns[i];
                 Feature& feature = features[i];
                 feature = {column.name, column.position, column.feature_kind(), column.notation,
                            column.part};
                 switch (column.source_kind()) {
                   case ColumnKind::number:
                   case ColumnKind::date:
                     fit_number(feature, column, rows, options, buffers[worker]);
                     return check_scalable(feature, table.source);
                   case ColumnKind::category:
                     categories[i] = count_categories(column, rows, options.case_sensitive);
                     return fit_category(feature, categories[i], options);
                   case ColumnKind::tags:
                   case ColumnKind::vector:
                     fit_part(feature, column, rows, options.scale);
                     return check_scalable(feature, table.source);
                   case ColumnKind::text:
                     return;  // Its block is fitted to the target, once the folds are known.
                 }
               });
  for (std::size_t i = 0; i < columns.size(); ++i)
    note_spellings(*columns[i], categories[i], notes);
  for (const InputColumn& column : input_columns(features)) {
    if (features[column.first].part.is_element() && !options.scale.is_fixed())
      scale_as_a_whole(std::span(features).subspan(column.first, column.count));
  }
  if (table.traits.holds_images && options.scale.is_fixed()) share_one_range(features);
  if (options.scale.kind == Scale::Kind::stated) apply_stated_scale(features, options.scale);
  return features;
}

}  // namespace vnet
