#include "vnet/data/features/preprocessing.hpp"

#include <limits>

#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

std::size_t total_width(const std::vector<InputBlock>& blocks) {
  std::size_t total = 0;
  for (const InputBlock& any : blocks) total += width_of(any);
  return total;
}

}  // namespace

void Feature::set(InputBlock added) {
  std::erase_if(blocks, [&](const InputBlock& any) { return any.index() == added.index(); });
  const auto place = std::ranges::lower_bound(blocks, added.index(), {}, &InputBlock::index);
  blocks.insert(place, std::move(added));
}

void Feature::set_bin_edges(std::vector<double> edges) {
  std::erase_if(blocks, holds<block::Bins>);
  if (!edges.empty()) set(block::Bins{std::move(edges)});
}

void Feature::set_embedded(bool embedded) {
  std::erase_if(blocks, holds<block::OneHot, block::Lookup>);
  if (levels() > 0) set(embedded ? InputBlock(block::Lookup{levels()}) : block::OneHot{levels()});
}

void Feature::set_direction(Direction given) {
  direction = given;
  if (direction != Direction::free) std::erase_if(blocks, holds<block::Codes>);
}

void Feature::clamp_to_range() {
  const auto scaled = get<block::Scaled>();
  set(block::Scaled{scaled.scaling, scaled.soft_bound, lowest, highest});
}

void Feature::add_unsquashed() {
  if (!is_quantity() || part || is_exposure() || input_scaling().scale == 0) return;
  const double reach = block::Trend::reach * (highest - lowest);
  set(block::Unsquashed{{input_scaling(), 0, lowest - reach, highest + reach}});
}

void Feature::set_trend(double slope_below, double slope_above, TrendExtent extent) {
  clamp_to_range();
  set(block::Trend{extent == TrendExtent::whole_range ? highest : lowest, highest, highest - lowest,
                   slope_below, slope_above});
}

std::size_t Feature::width() const { return total_width(blocks); }

std::pair<double, double> Feature::usual_bounds() const {
  const double reach = highest > lowest ? 2 * (highest - lowest) : HUGE_VAL;
  return {lowest - reach, is_series_time ? std::numeric_limits<double>::max() : highest + reach};
}

std::pair<double, double> Feature::plausible_bounds() const {
  const auto [low, high] = plausible.value_or(usual_bounds());
  return {low, is_series_time ? usual_bounds().second : high};
}

bool Feature::finds_unusual(double value) const {
  if (!is_numeric()) return is_categorical() && value < 0;
  const auto [low, high] = plausible_bounds();
  if (!std::isnan(value)) return value < low || value > high;
  return !flags_gaps() && highest > lowest && !part.continues_cell();
}

std::vector<InputColumn> input_columns(std::span<const Feature> features) {
  std::vector<InputColumn> columns;
  for (std::size_t i = 0; i < features.size(); i += columns.back().count) {
    const Feature& first = features[i];
    columns.push_back({first.column_name(), i, first.part ? first.part.list->size : 1});
  }
  return columns;
}

std::string value_text(const Feature& feature, double value) {
  return feature.is_time() ? date_text(value) : number_text(value);
}

std::size_t Preprocessing::count_target_encodings() const {
  return std::ranges::count_if(joint_blocks, holds<block::TargetEncoding>);
}

void Preprocessing::remove_target_encodings() {
  std::erase_if(joint_blocks, holds<block::TargetEncoding>);
}

const Panel* Preprocessing::panel() const {
  const auto* const past =
      joint_blocks.empty() ? nullptr : std::get_if<block::Past>(&joint_blocks.front());
  return past != nullptr ? past->panel.get() : nullptr;
}

void Preprocessing::set_panel(Panel given) {
  block::Past past{given.features()};
  past.panel = std::make_shared<const Panel>(std::move(given));
  std::erase_if(joint_blocks, holds<block::Past>);
  joint_blocks.insert(joint_blocks.begin(), std::move(past));
}

std::size_t Preprocessing::width() const {
  std::size_t total = total_width(joint_blocks);
  for (const Feature& feature : features) total += feature.width();
  return total;
}

}  // namespace vnet
