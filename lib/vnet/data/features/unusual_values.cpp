#include <fmt/format.h>

#include "vnet/core/text.hpp"
#include "vnet/data/features/encoder.hpp"

// What an encoder finds at scoring time that training never saw the like of.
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
  constexpr std::size_t fewest_compared = 100;
  constexpr std::size_t most_shown = 6;
  const bool has_profile = preprocessing.profile.size() == unusual.gaps.size();
  std::vector<std::string> columns;
  for (std::size_t i = 0; i < unusual.gaps.size() && unusual.rows >= fewest_compared; ++i) {
    const Feature& feature = preprocessing.features[i];
    const bool had_gaps = feature.flags_gaps() || std::ranges::count(feature.categories, "") > 0;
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
    const std::string start =
        fmt::format("{}: column {} has {}", source,
                    quote(feature.part.is_tag() ? feature.column_name() : feature.name),
                    counted(tally.rows, "row"));
    if (feature.part.is_tag()) {
      notes.warn({Topic::unusual_values, feature.column_name()},
                 fmt::format("{} with a tag never seen in training or too seldom to keep, which is "
                             "passed over: {}",
                             start, quote_list(tally.examples)));
    } else if (feature.is_categorical()) {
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
    for (std::size_t tag = 0; tag < column.unknown_tags.size(); ++tag) {
      tally.rows += column.unknown_tags.uses(tag);
      add_example(tally, std::string(column.unknown_tags[tag]));
    }
    const auto [low, high] =
        feature.part.is_tag() ? std::pair(-HUGE_VAL, HUGE_VAL) : feature.usual_bounds();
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

}  // namespace vnet
