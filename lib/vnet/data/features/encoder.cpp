#include "vnet/data/features/encoder.hpp"

#include <algorithm>
#include <array>

#include "vnet/core/machine.hpp"
#include "vnet/core/math.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/data/features/bins.hpp"
#include "vnet/data/features/marks.hpp"

namespace vnet {
namespace {

// Each block has three functions, and the exports state the arithmetic of the first again.
//
// `encode_cell` writes its inputs, which are zero beforehand, from a `RowCell` or a `TableCell`.
// `chain_rule` turns a gradient by its inputs into its share of the derivative by the number.
// `decode_inputs` takes what the blocks before it made of their inputs, and returns a better value.

// Each step is a loop of its own, which the compiler turns into vectors.
template <std::size_t size>
std::array<double, size> scale_all(const block::Scaled& scaled, std::array<double, size> values) {
  for (double& value : values) value = std::min(std::max(value, scaled.lowest), scaled.highest);
  if (scaled.scaling.scale == 0) return {};
  for (double& value : values) value = scaled.scaling.apply(value);
  for (double& value : values)
    value = std::min(std::max(value, -block::Scaled::largest), block::Scaled::largest);
  if (scaled.soft_bound == 0) return values;
  for (double& value : values) {
    const double ratio = value / scaled.soft_bound;
    value /= std::sqrt(1 + ratio * ratio);
  }
  return values;
}

void encode_cell(const block::Scaled& scaled, const auto& cell, float* inputs) {
  *inputs = static_cast<float>(scale_all(scaled, std::array{cell.filled()}).front());
}

double chain_rule(const block::Scaled& scaled, double value, const float* gradient) {
  if (scaled.scaling.scale == 0 || value < scaled.lowest || value > scaled.highest) return 0;
  const double ratio = scaled.soft_bound == 0 ? 0 : scaled.scaling.apply(value) / scaled.soft_bound;
  return math::pow(1 + ratio * ratio, -1.5) / scaled.scaling.scale * *gradient;
}

double decode_inputs(const block::Scaled& scaled, const float* inputs, double) {
  const double ratio = scaled.soft_bound == 0 ? 0 : *inputs / scaled.soft_bound;
  return scaled.scaling.undo(*inputs / std::sqrt(1 - ratio * ratio));
}

void encode_cell(const block::Unsquashed& unsquashed, const auto& cell, float* inputs) {
  encode_cell(unsquashed.scaled, cell, inputs);
}

double chain_rule(const block::Unsquashed& unsquashed, double value, const float* gradient) {
  return chain_rule(unsquashed.scaled, value, gradient);
}

void encode_cell(const block::LogExposure& exposure, const auto& cell, float* inputs) {
  *inputs = static_cast<float>(math::log(std::clamp(
      cell.filled() / exposure.unit, block::LogExposure::least, block::Scaled::largest)));
}

double chain_rule(const block::LogExposure& exposure, double value, const float* gradient) {
  return 1 / std::max(value, block::LogExposure::least * exposure.unit) * *gradient;
}

double decode_inputs(const block::LogExposure& exposure, const float* inputs, double) {
  return math::exp(*inputs) * exposure.unit;
}

void encode_cell(const block::Bins& bins, const auto& cell, float* inputs) {
  *inputs = static_cast<float>(position_among(bins.edges, cell.filled()));
}

// At an edge between two bins, the slope is that on its right.
double chain_rule(const block::Bins& bins, double value, const float* gradient) {
  if (value < bins.edges.front() || value > bins.edges.back()) return 0;
  const auto right = std::upper_bound(bins.edges.begin() + 1, bins.edges.end() - 1, value);
  return 1 / (*right - *(right - 1)) * *gradient;
}

void encode_cell(const block::Cycles& cycles, const auto& cell, float* inputs) {
  const std::array phases = cycle_phases(cell.filled());
  for (const double phase : std::span(phases).first(cycles.count())) {
    *inputs++ = static_cast<float>(math::sin_of_turns(phase));
    *inputs++ = static_cast<float>(math::cos_of_turns(phase));
  }
}

void encode_cell(const block::Calendar& calendar, const auto& cell, float* inputs) {
  for (const CalendarPart part : calendar.parts) {
    inputs[level_of(part, cell.filled() + calendar.shift)] = 1;
    inputs += levels_of(part);
  }
}

void encode_cell(const block::Trend& trend, const auto& cell, float* inputs) {
  for (const double distance : trend.distances(cell.filled()))
    *inputs++ = static_cast<float>(distance);
}

double chain_rule(const block::Trend& trend, double value, const float* gradient) {
  const auto is_on_slope = [&](double past) {
    return past > 0 && past < block::Trend::reach * trend.range;
  };
  if (is_on_slope(trend.start - value)) return -1 / trend.range * gradient[0];
  // A line through the whole range has no kink where its two halves meet.
  const bool is_at_joint = value == trend.start && value == trend.end;
  return is_at_joint || is_on_slope(value - trend.end) ? 1 / trend.range * gradient[1] : 0;
}

// A trend that starts at the upper end has a distance below also for numbers within the range.
double decode_inputs(const block::Trend& trend, const float* inputs, double clamped) {
  return clamped + (inputs[1] - (trend.start == trend.end ? 0 : inputs[0])) * trend.range;
}

void encode_cell(const block::GapFlag&, const auto& cell, float* inputs) {
  *inputs = std::isnan(cell.number()) ? 1 : 0;
}

double decode_inputs(const block::GapFlag&, const float* inputs, double value) {
  return *inputs == 1 ? missing_value : value;
}

void encode_cell(const block::Marks& marks, const auto& cell, float* inputs) {
  const int flag = cell.flag_among(marks);
  if (flag >= 0 && flag < std::ssize(marks.marks)) inputs[flag] = 1;
}

void encode_cell(const block::Codes& codes, const auto& cell, float* inputs) {
  const int level = codes.code_of(cell.number());
  if (codes.is_embedded) {
    *inputs = static_cast<float>(level);
  } else if (level >= 0) {
    inputs[level] = 1;
  }
}

// The codes of rare categories all have the last level, if there is such a level. An unknown
// category has -1.
int level_among(std::size_t levels, const auto& cell) {
  const int code = cell.code_of(cell.feature);
  if (code < static_cast<int>(levels)) return code;
  return levels > cell.features()[cell.feature].categories.size() ? static_cast<int>(levels) - 1
                                                                  : -1;
}

void encode_cell(const block::OneHot& one_hot, const auto& cell, float* inputs) {
  if (const int level = level_among(one_hot.levels, cell); level >= 0) inputs[level] = 1;
}

double decode_inputs(const block::OneHot& one_hot, const float* inputs, double) {
  const float* const hot = std::find(inputs, inputs + one_hot.levels, 1.0F);
  return hot == inputs + one_hot.levels ? -1 : static_cast<double>(hot - inputs);
}

void encode_cell(const block::Lookup& lookup, const auto& cell, float* inputs) {
  *inputs = static_cast<float>(level_among(lookup.levels, cell));
}

double decode_inputs(const block::Lookup&, const float* inputs, double) { return *inputs; }

void encode_cell(const block::Text& text, const auto& cell, float* inputs) {
  text.model->encode(cell.text(), inputs);
}

void encode_cell(const block::TargetEncoding& encoding, const auto& cell, float* inputs) {
  const auto code_of = [&](std::size_t index) {
    const block::Codes* const codes = cell.features()[index].template find<block::Codes>();
    return codes != nullptr ? codes->code_of(cell.number_of(index)) : cell.code_of(index);
  };
  const std::vector<std::size_t>& read = encoding.features;
  encoding.means->encode(code_of(read.front()), read.size() > 1 ? code_of(read.back()) : 0, inputs);
}

double filled_with(double fill, double number) { return std::isnan(number) ? fill : number; }

void encode_cell(const block::Past& past, const auto& cell, float* inputs) {
  const auto value_of = [&](std::size_t i) -> double {
    return cell.features()[i].is_numeric() ? cell.number_of(i) : cell.code_of(i);
  };
  const Panel& panel = *past.panel;
  const double step = panel.step_of(
      [&](std::size_t i) { return filled_with(cell.features()[i].fill, value_of(i)); });
  const std::size_t series = panel.series_of(value_of);
  for (const TargetPast& target : panel.targets) {
    target.encode(target.outlooks[series], step, inputs);
    inputs += target.width();
  }
}

// Only quantities have derivatives, and of their blocks the flags and codes do not move with the
// number.
double chain_rule(const block::OneOf<block::Cycles, block::Calendar, block::GapFlag, block::Marks,
                                     block::Codes, block::OneHot, block::Lookup, block::Text,
                                     block::TargetEncoding, block::Past> auto&,
                  double, const float*) {
  return 0;
}

// These tell nothing more about the value than a feature's other blocks do.
double decode_inputs(
    const block::OneOf<block::Unsquashed, block::Bins, block::Cycles, block::Calendar, block::Marks,
                       block::Codes, block::Text, block::TargetEncoding, block::Past> auto&,
    const float*, double value) {
  return value;
}

// With so many types `std::visit` calls through a table, which slows a single row down.
template <class... Types>
void visit_inline(const auto& visitor, const std::variant<Types...>& any) {
  std::ignore =
      ((std::holds_alternative<Types>(any) && (visitor(std::get<Types>(any)), true)) || ...);
}

// A feature's cell in a row that is given as `Encoder::encode_row` takes it.
struct RowCell {
  std::span<const double> values;
  std::span<const std::string> texts;
  std::span<const Feature> all;
  std::size_t feature;

  [[nodiscard]] std::span<const Feature> features() const { return all; }
  [[nodiscard]] double number_of(std::size_t index) const {
    return unpack_mark(values[index]).number;
  }
  [[nodiscard]] double number() const { return number_of(feature); }
  [[nodiscard]] double filled() const { return filled_with(all[feature].fill, number()); }
  [[nodiscard]] int flag_among(const block::Marks&) const {
    return unpack_mark(values[feature]).flag;
  }
  [[nodiscard]] int code_of(std::size_t index) const { return static_cast<int>(values[index]); }
  [[nodiscard]] std::string_view text() const {
    return texts.empty() ? std::string_view() : texts[feature];
  }
};

// Some rows of a table. A feature's numbers are read once, for all of its blocks.
struct TableRows {
  static constexpr std::size_t most = 64;

  std::span<const Feature> features;
  std::span<const Column* const> columns;
  std::span<const std::vector<int>> code_by_text;
  std::size_t first, count;
  std::size_t stride;  // This is the distance between two rows of inputs.
  std::array<double, most> numbers{}, filled{};

  void read_numbers(std::size_t feature) {
    const double fill = features[feature].fill;
    for (std::size_t i = 0; i < count; ++i) {
      numbers[i] = columns[feature]->value(first + i);
      filled[i] = filled_with(fill, numbers[i]);
    }
  }
};

// A feature's cell in one of those rows.
struct TableCell {
  const TableRows& rows;
  std::size_t feature, row;

  [[nodiscard]] std::span<const Feature> features() const { return rows.features; }
  [[nodiscard]] double number_of(std::size_t index) const {
    return rows.columns[index]->value(rows.first + row);
  }
  [[nodiscard]] double number() const { return rows.numbers[row]; }
  [[nodiscard]] double filled() const { return rows.filled[row]; }
  [[nodiscard]] int flag_among(const block::Marks& marks) const {
    const std::string_view mark = rows.columns[feature]->mark(rows.first + row);
    return mark.empty() ? -1 : marks.flag_of(mark);
  }
  [[nodiscard]] int code_of(std::size_t index) const {
    return rows.code_by_text[index][rows.columns[index]->cells[rows.first + row].index()];
  }
  [[nodiscard]] std::string_view text() const {
    return rows.columns[feature]->text(rows.first + row);
  }
};

void encode_cells(const auto& one, const TableRows& rows, std::size_t feature, float* inputs) {
  for (std::size_t row = 0; row < rows.count; ++row, inputs += rows.stride)
    encode_cell(one, TableCell{rows, feature, row}, inputs);
}

void store_column(std::span<const double> values, const TableRows& rows, float* inputs) {
  for (std::size_t row = 0; row < rows.count; ++row, inputs += rows.stride)
    *inputs = static_cast<float>(values[row]);
}

void encode_cells(const block::Scaled& scaled, const TableRows& rows, std::size_t, float* inputs) {
  store_column(scale_all(scaled, rows.filled), rows, inputs);
}

// Several searches at once are much faster than one after another.
void encode_cells(const block::Bins& bins, const TableRows& rows, std::size_t, float* inputs) {
  std::array positions = rows.filled;
  to_positions_among(bins.edges, std::span(positions).first(rows.count));
  store_column(positions, rows, inputs);
}

void encode_table_rows(const InputLayout& layout, TableRows& rows, float* inputs) {
  std::fill_n(inputs, rows.count * rows.stride, 0.0F);
  const auto encode_all = [&](std::span<const PlacedBlock> blocks) {
    for (const PlacedBlock& placed : blocks) {
      std::visit(
          [&](const auto& one) { encode_cells(one, rows, placed.feature, inputs + placed.first); },
          *placed.block);
    }
  };
  for (std::size_t i = 0; i < rows.features.size(); ++i) {
    if (rows.features[i].is_numeric()) rows.read_numbers(i);
    encode_all(layout.blocks_of(i));
  }
  encode_all(layout.joint_blocks());
}

}  // namespace

CategoryIndex index_of_codes(const Feature& feature, bool case_sensitive) {
  CategoryIndex index(feature.notation, case_sensitive);
  int code = 0;
  for (const auto* list : {&feature.categories, &feature.rare}) {
    for (const std::string& category : *list) index.add(category, code++);
  }
  return index;
}

void encode_blocks(std::span<const PlacedBlock> blocks, std::span<const Feature> features,
                   std::span<const double> values, std::span<const std::string> texts,
                   float* inputs) {
  for (const PlacedBlock& placed : blocks) {
    const RowCell cell{values, texts, features, placed.feature};
    visit_inline([&](const auto& one) { encode_cell(one, cell, inputs + placed.first); },
                 *placed.block);
  }
}

double derivative_by(std::span<const PlacedBlock> blocks, double value, const float* gradient) {
  double sum = 0;
  for (const PlacedBlock& placed : blocks) {
    sum +=
        std::visit([&](const auto& one) { return chain_rule(one, value, gradient + placed.first); },
                   *placed.block);
  }
  return sum;
}

double decode(std::span<const PlacedBlock> blocks, const float* inputs) {
  double value = missing_value;
  for (const PlacedBlock& placed : blocks) {
    value = std::visit(
        [&](const auto& one) { return decode_inputs(one, inputs + placed.first, value); },
        *placed.block);
  }
  return value;
}

Encoder::Encoder(const Preprocessing& preprocessing)
    : preprocessing_(&preprocessing), layout_(std::make_shared<const InputLayout>(preprocessing)) {
  std::vector<CategoryIndex> codes;
  for (const Feature& feature : preprocessing.features)
    codes.push_back(index_of_codes(feature, preprocessing.case_sensitive));
  codes_ = std::make_shared<const std::vector<CategoryIndex>>(std::move(codes));
}

void Encoder::encode_row(std::span<const double> values, std::span<const std::string> texts,
                         std::span<float> inputs) const {
  std::ranges::fill(inputs, 0);
  encode_blocks(layout_->blocks(), preprocessing_->features, values, texts, inputs.data());
}

std::vector<int> Encoder::codes_by_text(std::size_t feature, const Column& column) const {
  if (!preprocessing_->features[feature].is_categorical()) return {};
  const Dictionary& texts = column.cells.texts();
  std::vector<int> inputs(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    inputs[i] = (*codes_)[feature].of(std::isnan(column.text_values[i]) ? "" : texts[i]);
  }
  return inputs;
}

Array Encoder::encode(const Table& table, std::size_t threads) const {
  const std::vector<Feature>& features = preprocessing_->features;
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  const std::size_t width = layout_->width();
  require_room_for_rows(
      static_cast<double>(table.rows) * static_cast<double>(width * sizeof(float)), table.source);
  Array inputs = Array::from_shape({table.rows, width});
  prefer_huge_pages(inputs.data(), inputs.size() * sizeof(float));

  std::vector<std::vector<int>> code_by_text;
  for (std::size_t i = 0; i < features.size(); ++i)
    code_by_text.push_back(codes_by_text(i, *columns[i]));

  // A task of a narrow table has more rows, so that it is worth handing to a thread.
  const std::size_t task_rows =
      std::max<std::size_t>(TableRows::most, 32'768 / std::max<std::size_t>(width, 1));
  parallel_for(preprocessing_->has_text() ? threads : threads_for_cells(threads, inputs.size()),
               (table.rows + task_rows - 1) / task_rows, [&](std::size_t task, std::size_t) {
                 const std::size_t end = std::min((task + 1) * task_rows, table.rows);
                 TableRows rows{features, columns, code_by_text, task * task_rows, 0, width};
                 for (; rows.first < end; rows.first += rows.count) {
                   rows.count = std::min(TableRows::most, end - rows.first);
                   encode_table_rows(*layout_, rows, inputs.data() + rows.first * width);
                 }
               });
  return inputs;
}

std::vector<std::int32_t> Encoder::codes_of(std::size_t feature, const Column& column,
                                            const RowList& rows) const {
  const std::vector<int> by_text = codes_by_text(feature, column);
  std::vector<std::int32_t> codes;
  if (const auto* const numbers = preprocessing_->features[feature].find<block::Codes>()) {
    for (const std::uint32_t row : rows) codes.push_back(numbers->code_of(column.value(row)));
  }
  for (std::size_t i = 0; i < rows.size() && !by_text.empty(); ++i)
    codes.push_back(by_text[column.cells[rows[i]].index()]);
  return codes;
}

std::vector<double> Encoder::values_of(std::size_t feature, const Column& column,
                                       const RowList& rows) const {
  const std::vector<std::int32_t> codes = codes_of(feature, column, rows);
  std::vector<double> values(codes.begin(), codes.end());
  values.resize(rows.size());
  if (preprocessing_->features[feature].is_numeric())
    std::ranges::transform(rows, values.begin(),
                           [&](std::uint32_t row) { return column.value(row); });
  return values;
}

bool takes_pixels(const Preprocessing& preprocessing) {
  const block::Scaled common{{0, preprocessing.features.front().input_scaling().scale}};
  const bool plain = std::ranges::all_of(preprocessing.features, [&](const Feature& feature) {
    const auto* const scaled = feature.find<block::Scaled>();
    return feature.blocks.size() == 1 && scaled != nullptr && *scaled == common;
  });
  return plain && !preprocessing.targets.reconstructs && suits_bytes(common.scaling.scale);
}

}  // namespace vnet
