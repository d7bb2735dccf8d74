#include "vnet/data/features/encoder.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/features/feature_inputs.hpp"
#include "vnet/data/features/lookups.hpp"
#include "vnet/data/features/marks.hpp"
#include "vnet/data/features/training_table.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

constexpr std::size_t most_examples = 5;

void add_example(UnusualValues::Tally& tally, const std::string& example) {
  if (tally.examples.size() < most_examples && std::ranges::count(tally.examples, example) == 0) {
    tally.examples.push_back(example);
  }
}

void note_gaps(const UnusualValues& unusual, const std::string& source,
               const Preprocessing& preprocessing, Notes& notes) {
  constexpr std::size_t fewest_rows = 100;
  constexpr std::size_t most_shown = 6;
  const bool has_profile = preprocessing.profile.size() == unusual.gaps.size();
  std::vector<std::string> columns;
  for (std::size_t i = 0; i < unusual.gaps.size() && unusual.rows >= fewest_rows; ++i) {
    const Feature& feature = preprocessing.features[i];
    const bool had_gaps = feature.flags_missing || std::ranges::count(feature.categories, "") > 0;
    if (!has_profile && had_gaps) continue;
    const double before = has_profile ? preprocessing.profile[i].gap_share() : 0;
    const double now = static_cast<double>(unusual.gaps[i]) / static_cast<double>(unusual.rows);
    if (now >= before + 0.25 || now >= std::max(0.1, 5 * before))
      columns.push_back(
          fmt::format("{} {:.0f}% against {:.0f}%", quote(feature.name), 100 * now, 100 * before));
  }
  if (columns.empty()) return;
  const std::size_t count = columns.size();
  columns.resize(std::min(count, most_shown));
  notes.caveat(
      {Topic::unusual_values},
      fmt::format("{}: far more values are missing than in training, in {}: {}; check where they "
                  "come from, and see vnet drift",
                  source, counted(count, "column"), join(columns, ", ")));
}

struct Stretch {
  std::size_t first_row, end_row;
  float* inputs;  // of the first row, at this feature
  std::size_t stride;
};

void encode_numbers(const Feature& feature, const Column& column, Stretch stretch) {
  const bool has_marks = !feature.marks.empty() && !column.text_marks.empty();
  constexpr std::size_t rows_at_once = 64;
  std::array<double, rows_at_once> values{};
  std::array<double, rows_at_once> positions{};
  for (std::size_t first = stretch.first_row; first < stretch.end_row; first += rows_at_once) {
    const std::size_t count = std::min(rows_at_once, stretch.end_row - first);
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = column.value(first + i);
      positions[i] = filled(feature, values[i]);
    }
    if (!feature.edges.empty())
      to_positions_among(feature.edges, std::span(positions).first(count));
    for (std::size_t i = 0; i < count; ++i, stretch.inputs += stretch.stride) {
      encode_number(feature, values[i], positions[i], stretch.inputs);
      if (has_marks) encode_mark(feature, feature.flag_of(column.mark(first + i)), stretch.inputs);
    }
  }
}

void encode_texts(const TextModel& model, const Column& column, Stretch stretch) {
  for (std::size_t row = stretch.first_row; row < stretch.end_row;
       ++row, stretch.inputs += stretch.stride)
    model.encode(column.text(row), stretch.inputs);
}

void encode_categories(const Feature& feature, const std::vector<int>& code_by_text,
                       const Column& column, Stretch stretch) {
  for (std::size_t row = stretch.first_row; row < stretch.end_row;
       ++row, stretch.inputs += stretch.stride) {
    encode_code(feature, code_by_text[column.cells[row].index()], stretch.inputs);
  }
}

}  // namespace

void UnusualValues::add(const UnusualValues& more) {
  for (const auto& [feature, tally] : more.by_feature) {
    by_feature[feature].rows += tally.rows;
    for (const std::string& example : tally.examples) add_example(by_feature[feature], example);
  }
  for (const auto& [column, count] : more.bad_cells) bad_cells[column] += count;
  for (const Notes::Finding& finding : more.readings.all()) readings.add(finding);
  rows += more.rows;
  gaps.resize(std::max(gaps.size(), more.gaps.size()));
  for (std::size_t i = 0; i < more.gaps.size(); ++i) gaps[i] += more.gaps[i];
}

void UnusualValues::report(const std::string& source, const Preprocessing& preprocessing,
                           Notes& notes) const {
  for (const Notes::Finding& finding : readings.all()) notes.add(finding);
  note_gaps(*this, source, preprocessing, notes);
  constexpr std::size_t most_warnings = 8;
  std::size_t shown = 0;
  for (const auto& [index, tally] : by_feature) {
    if (shown++ == most_warnings) {
      notes.warn({Topic::unusual_values},
                 fmt::format("{}: {} more have values that training never saw the like of", source,
                             counted(by_feature.size() - most_warnings, "column")));
      break;
    }
    const Feature& feature = preprocessing.features[index];
    const std::string start = fmt::format("{}: column {} has {}", source, quote(feature.name),
                                          counted(tally.rows, "row"));
    if (feature.kind == ColumnKind::category) {
      notes.warn(
          {Topic::unusual_values, feature.name},
          fmt::format("{} with a category never seen in training{}, scored as unknown: {}", start,
                      index < preprocessing.profile.size() && preprocessing.profile[index].novel > 0
                          ? " or too seldom to keep"
                          : "",
                      quote_list(tally.examples)));
    } else {
      notes.warn(
          {Topic::unusual_values, feature.name},
          fmt::format("{} far outside the training range of {} to {}, such as {}; check its unit",
                      start, value_text(feature, feature.lowest),
                      value_text(feature, feature.highest), tally.examples.front()));
    }
  }
  for (const auto& [column, count] : bad_cells) {
    notes.warn({Topic::reading, column},
               fmt::format("{}: column {} has {} taken as missing", source, quote(column),
                           counted(count, "unreadable cell")));
  }
}

CategoryIndex index_of_codes(const Feature& feature, bool case_sensitive) {
  CategoryIndex index(case_sensitive);
  int code = 0;
  for (const auto* list : {&feature.categories, &feature.rare}) {
    for (const std::string& category : *list) index.add(category, code++);
  }
  return index;
}

Encoder::Encoder(const Preprocessing& preprocessing) : preprocessing_(&preprocessing) {
  std::vector<CategoryIndex> codes;
  for (const Feature& feature : preprocessing.features)
    codes.push_back(index_of_codes(feature, preprocessing.case_sensitive));
  codes_ = std::make_shared<const std::vector<CategoryIndex>>(std::move(codes));
}

void Encoder::encode_row(std::span<const double> values, std::span<const std::string> texts,
                         std::span<float> inputs) const {
  std::ranges::fill(inputs, 0);
  float* next = inputs.data();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Feature& feature = preprocessing_->features[i];
    if (feature.text) feature.text->encode(texts.empty() ? std::string_view() : texts[i], next);
    if (feature.is_numeric()) {
      const auto [number, flag] = unpack_mark(values[i]);
      encode_number(feature, number, next);
      if (flag < std::ssize(feature.marks)) encode_mark(feature, flag, next);
    }
    if (feature.kind == ColumnKind::category)
      encode_code(feature, static_cast<int>(values[i]), next);
    next += feature.width();
  }
  for (const auto& statistic : preprocessing_->statistics) {
    statistic->encode([&](std::size_t i) { return static_cast<int>(values[i]); }, next);
    next += statistic->width();
  }
}

std::vector<int> Encoder::codes_by_text(std::size_t feature, const Column& column) const {
  if (column.kind != ColumnKind::category || column.is_free_text) return {};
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
  const std::size_t width = preprocessing_->width();
  require_room_for_rows(
      static_cast<double>(table.rows) * static_cast<double>(width * sizeof(float)), table.source);
  Array inputs = Array::from_shape({table.rows, width});
  prefer_huge_pages(inputs.data(), inputs.size() * sizeof(float));

  std::vector<std::vector<int>> code_by_text;
  for (std::size_t i = 0; i < features.size(); ++i)
    code_by_text.push_back(codes_by_text(i, *columns[i]));

  // Columns are read down and inputs written across, so a stretch of rows must stay in the cache.
  const std::size_t stretch_rows =
      std::max<std::size_t>(64, 32'768 / std::max<std::size_t>(width, 1));
  const std::size_t stretches = (table.rows + stretch_rows - 1) / stretch_rows;
  parallel_for(
      preprocessing_->has_text() ? threads : threads_for_cells(threads, inputs.size()), stretches,
      [&](std::size_t index, std::size_t) {
        const std::size_t first = index * stretch_rows;
        Stretch stretch{first, std::min(first + stretch_rows, table.rows),
                        inputs.data() + first * width, width};
        std::fill_n(stretch.inputs, (stretch.end_row - first) * width, 0.0F);
        for (std::size_t i = 0; i < features.size(); ++i) {
          if (features[i].kind == ColumnKind::category) {
            encode_categories(features[i], code_by_text[i], *columns[i], stretch);
          } else if (features[i].kind == ColumnKind::text) {
            encode_texts(*features[i].text, *columns[i], stretch);
          } else {
            encode_numbers(features[i], *columns[i], stretch);
          }
          stretch.inputs += features[i].width();
        }
        for (const auto& statistic : preprocessing_->statistics) {
          for (std::size_t row = first; row < stretch.end_row; ++row) {
            statistic->encode(
                [&](std::size_t i) { return code_by_text[i][columns[i]->cells[row].index()]; },
                stretch.inputs + (row - first) * width);
          }
          stretch.inputs += statistic->width();
        }
      });
  return inputs;
}

std::vector<std::int32_t> Encoder::codes_of(std::size_t feature, const Column& column,
                                            const RowList& rows) const {
  const std::vector<int> by_text = codes_by_text(feature, column);
  std::vector<std::int32_t> codes;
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

UnusualValues Encoder::find_unusual(const Table& table) const {
  UnusualValues unusual;
  unusual.rows = table.rows;
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Feature& feature = preprocessing_->features[i];
    const Column& column = *columns[i];
    unusual.gaps.push_back(column.count_missing());
    UnusualValues::Tally tally;
    const std::vector<int> inputs = codes_by_text(i, column);
    for (std::size_t text = 0; text < inputs.size(); ++text) {
      if (inputs[text] >= 0) continue;
      tally.rows += column.cells.texts().uses(text);
      add_example(tally, std::isnan(column.text_values[text])
                             ? "(missing)"
                             : std::string(column.cells.texts()[text]));
    }
    const auto [low, high] = feature.usual_bounds();
    for (std::size_t row = 0; row < table.rows && std::isfinite(low); ++row) {
      const double value = column.value(row);
      if ((value < low || value > high) && tally.rows++ == 0) {
        add_example(tally, value_text(feature, value));
      }
    }
    if (tally.rows > 0) unusual.by_feature[i] = std::move(tally);
  }
  return unusual;
}

std::size_t Encoder::count_unseen(std::size_t feature, const Column& column) const {
  std::size_t count = 0;
  const std::vector<int> levels = codes_by_text(feature, column);
  for (std::size_t text = 0; text < levels.size(); ++text) {
    if (levels[text] < 0 && !std::isnan(column.text_values[text]))
      count += column.cells.texts().uses(text);
  }
  const Feature& fitted = preprocessing_->features[feature];
  for (std::size_t row = 0; row < column.cells.size() && fitted.is_numeric(); ++row)
    count += column.value(row) < fitted.lowest || column.value(row) > fitted.highest ? 1 : 0;
  return count;
}

bool takes_pixels(const Preprocessing& preprocessing) {
  const Scaling common{0, preprocessing.features.front().scaling.scale};
  const bool plain = std::ranges::all_of(preprocessing.features, [&](const Feature& feature) {
    return feature.kind == ColumnKind::number && !feature.flags_missing &&
           feature.scaling == common && feature.soft_bound == 0 && feature.edges.empty() &&
           !feature.is_held && !feature.is_exposure;
  });
  return plain && suits_bytes(common.scale);
}

}  // namespace vnet
