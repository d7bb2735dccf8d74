#include "vnet/data/features/scoring_reader.hpp"

#include <fmt/format.h>

#include <map>
#include <string_view>
#include <unordered_set>

#include "vnet/core/error.hpp"
#include "vnet/data/features/exposure.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/targets/targets.hpp"

namespace vnet {
namespace {

// A column of the training file that the model reads.
struct NeededColumn {
  std::string name;
  std::size_t position;
  std::size_t feature;  // This is the index of its feature, or of the first part of its list.
};

std::vector<NeededColumn> needed_columns(const Preprocessing& preprocessing) {
  std::vector<NeededColumn> columns;
  for (std::size_t i = 0; i < preprocessing.features.size(); ++i) {
    const Feature& feature = preprocessing.features[i];
    if (!feature.part.continues_cell())
      columns.push_back({feature.source_name(), feature.position, i});
  }
  return columns;
}

bool trained_with_names(const Preprocessing& preprocessing) {
  return std::ranges::any_of(preprocessing.features, [](const Feature& feature) {
    return feature.source_name() != std::to_string(feature.position + 1);
  });
}

Expected expected_of(const Preprocessing& preprocessing, const DataSpec& data,
                     const ScoringReader::Wanted& wanted) {
  Expected expected{.is_streamed = wanted.is_streamed,
                    .copied = wanted.copied,
                    .requested = wanted.segments,
                    .is_served = wanted.is_served};
  expected.requested.insert(expected.requested.end(),
                            {data.split.column, data.split.finer_column, data.weight.value_or("")});
  const std::vector<NeededColumn> columns = needed_columns(preprocessing);
  for (const NeededColumn& column : columns) {
    if (column.feature < preprocessing.profile.size())
      expected.gap_shares.push_back(preprocessing.profile[column.feature].gap_share());
  }
  if (trained_with_names(preprocessing)) {
    for (const NeededColumn& column : columns) expected.names.push_back(column.name);
    expected.needed = expected.names.size();
    for (const Target& target : preprocessing.targets.columns)
      expected.names.push_back(target.name);
  } else {
    for (const NeededColumn& column : columns) expected.positions.push_back(column.name);
  }
  expected.widths = {preprocessing.file_columns,
                     preprocessing.file_columns - preprocessing.targets.columns.size()};
  if (!expected.names.empty() && columns.size() == 1) expected.widths.push_back(1);
  return expected;
}

// The one name that is not of a numbered series, as `label` is in `label,pixel1,pixel2`.
std::optional<std::size_t> odd_name_among(const std::vector<std::string>& names) {
  std::map<std::string, std::vector<std::size_t>> positions_by_stem;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string stem = names[i];
    std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
    positions_by_stem[stem].push_back(i);
  }
  for (const auto& [stem, positions] : positions_by_stem) {
    if (positions_by_stem.size() == 2 && positions.size() == 1 && names.size() > 2)
      return positions.front();
  }
  return std::nullopt;
}

// Finds the training file's columns in another file.
class Matcher {
 public:
  Matcher(const Heading& heading, const Preprocessing& preprocessing)
      : heading_(heading),
        names_(heading),
        features_(needed_columns(preprocessing)),
        targets_(preprocessing.targets.columns),
        by_name_(heading.is_named && trained_with_names(preprocessing)) {
    for (const NeededColumn& feature : features_) own_names_.insert(feature.name);
    for (const Target& target : targets_) own_names_.insert(target.name);
    const std::size_t full = preprocessing.file_columns;
    by_name_ = by_name_ || has_positions_as_names(full);
    if (by_name_) return;
    const std::size_t width = heading.names.size() - heading.labels;
    lacks_targets_ = width + targets_.size() == full;
    if (lacks_targets_) return;
    if (width == full && !heading.traits.holds_images) {
      find_further_column(preprocessing);
      return;
    }
    // A header of positions, as the Python package gives an array, says which columns are there.
    by_name_ = heading.is_named && std::ranges::all_of(features_, [&](const NeededColumn& feature) {
                 return feature.position < width && heading.names[feature.position] == feature.name;
               });
    if (by_name_) return;
    throw Error(
        Failure::file,
        fmt::format("{} has {}, but the model was trained on {}, or {} without the target",
                    heading.source,
                    counted(width, heading.traits.holds_images ? "value per sample" : "column"),
                    full, full - targets_.size()),
        heading.traits.holds_images
            ? "score images of the size that the model was trained on"
            : "where either file has no header, columns are matched by position");
  }

  [[nodiscard]] const ColumnNames& names() const { return names_; }

  [[nodiscard]] std::span<const NeededColumn> features() const { return features_; }

  [[nodiscard]] std::size_t feature(const NeededColumn& feature) const {
    if (by_name_) return named(feature.name, "");
    const auto before = std::ranges::count_if(
        targets_, [&](const Target& t) { return t.position < feature.position; });
    const std::size_t place =
        feature.position - (lacks_targets_ ? static_cast<std::size_t>(before) : 0);
    return further_ && place >= further_->position ? place + 1 : place;
  }

  [[nodiscard]] bool has_targets() const {
    if (further_) return further_->is_target;
    if (!by_name_) return !lacks_targets_ || heading_.labels == targets_.size();
    return std::ranges::all_of(
        targets_, [&](const Target& target) { return names_.named(target.name).has_value(); });
  }

  [[nodiscard]] std::size_t target(std::size_t index) const {
    if (by_name_)
      return named(targets_[index].name, "for rows without a target, use vnet predict; ");
    if (!lacks_targets_) return targets_[index].position;
    if (further_ && further_->is_target) return further_->position;
    if (heading_.labels == targets_.size()) return heading_.names.size() - targets_.size() + index;
    throw Error(heading_.traits.holds_images ? Failure::usage : Failure::file,
                heading_.source + " has no target to compare with",
                heading_.traits.holds_images ? "add --labels FILE"
                                             : "add the target column, or use vnet predict");
  }

 private:
  // A file of training's width has one column besides the features. That may be the target where
  // training had it, or it may stand elsewhere, or be a counter of the rows. Only a header can
  // tell.
  void find_further_column(const Preprocessing& preprocessing) {
    if (targets_.size() > 1 || features_.size() + 1 < preprocessing.file_columns) return;
    const Target& target = targets_.front();
    const bool is_named_apart =
        heading_.is_named && target.name != std::to_string(target.position + 1);
    const auto named_so = is_named_apart ? names_.named(target.name) : std::nullopt;
    const auto position = named_so            ? named_so
                          : heading_.is_named ? odd_name_among(heading_.names)
                                              : std::nullopt;
    // The labels of images have no place among the pixels. CSV files more often have them first.
    if (!position && !preprocessing.takes_images) return;
    if (position) {
      const std::string name = ascii_lower(heading_.names[*position]);
      const bool is_counter =
          !named_so && (name == "id" || name == "index" || name.starts_with("unnamed: "));
      const bool is_target = named_so || *position == target.position ||
                             preprocessing.takes_images || name == "label" || name == "target" ||
                             name == "class" || name == "y";
      if (is_counter || is_target) {
        further_ = {*position, !is_counter};
        lacks_targets_ = true;
        return;
      }
    }
    throw Error(Failure::file,
                fmt::format("{} has {}, one more than the model's features, and it is not clear "
                            "which one is no feature",
                            heading_.source, counted(heading_.names.size(), "column")),
                position ? fmt::format("if it is {}, call it \"target\" or remove it; else remove "
                                       "the header, to match the columns as in training",
                                       quote(heading_.names[*position]))
                         : fmt::format("remove that column, or add a header that calls it {}",
                                       quote(target.name)));
  }

  // Such as "3", "1", "2", which are names like any other where a header has them.
  [[nodiscard]] bool has_positions_as_names(std::size_t columns) const {
    return heading_.is_named &&
           std::ranges::all_of(features_,
                               [&](const NeededColumn& feature) {
                                 return names_.named(feature.name).has_value();
                               }) &&
           std::ranges::all_of(heading_.names, [&](const std::string& name) {
             const double position = plain_number(name).value_or(0);
             return own_names_.contains(name) ||
                    (position >= 1 && position <= static_cast<double>(columns));
           });
  }

  [[nodiscard]] std::size_t named(const std::string& name, const std::string& advice) const {
    // "T" does not stand in for "t" if the model has both.
    const auto position = names_.named(name);
    if (position &&
        (heading_.names[*position] == name || !own_names_.contains(heading_.names[*position])))
      return *position;
    std::vector<std::string> others;
    for (const NeededColumn& feature : features_) {
      if (feature.name != name && !names_.named(feature.name)) others.push_back(feature.name);
    }
    const auto close = nearest(name, heading_.names);
    throw Error(
        Failure::file,
        fmt::format("{} has no column {}, which the model needs{}", heading_.source, quote(name),
                    others.empty() ? "" : "; it also lacks " + quote_list(others)),
        (close ? fmt::format("if {} is that column, rename it; ", quote(*close)) : "") + advice +
            names_.listing());
  }

  const Heading& heading_;
  ColumnNames names_;
  std::vector<NeededColumn> features_;
  const std::vector<Target>& targets_;
  std::unordered_set<std::string_view> own_names_;
  bool by_name_;
  bool lacks_targets_ = false;  // Whether the file has no target where training had it.
  struct FurtherColumn {
    std::size_t position;
    bool is_target;
  };
  std::optional<FurtherColumn> further_;
};

Selection select(const Heading& heading, const Preprocessing& preprocessing, const DataSpec& data,
                 ScoringReader::Wanted wanted) {
  const Matcher matcher(heading, preprocessing);
  wanted.targets = wanted.targets || (wanted.any_targets && matcher.has_targets());
  Selection selection;
  selection.extent = wanted.extent;
  selection.copied = matcher.names().resolve_all(wanted.copied, "--keep");
  selection.empty_rows = wanted.targets ? EmptyRows::skip : EmptyRows::keep;
  const bool reads_targets = wanted.targets && !preprocessing.targets.reconstructs;
  std::vector<Column> others;
  for (std::size_t i = 0; i < preprocessing.targets.columns.size() && reads_targets; ++i) {
    const Target& target = preprocessing.targets.columns[i];
    others.push_back({.name = target.name,
                      .position = matcher.target(i),
                      .role = Role::target,
                      .kind = target.kind,
                      .notation = target.notation});
  }
  const std::size_t targets = others.size();
  if (data.weight && (wanted.weights || (wanted.targets && matcher.names().named(*data.weight)))) {
    others.push_back({*data.weight, matcher.names().resolve_one(*data.weight, "data.weight"),
                      Role::weight, ColumnKind::number});
  }
  if (wanted.split_column && data.split.by != SplitSpec::By::chance) {
    for (const std::string& name : data.split.columns())
      others.push_back({name, matcher.names().resolve_one(name, "data.split"), Role::split});
    if (data.split.has_keys()) others.back().kind = ColumnKind::category;
  }

  for (const std::size_t position : matcher.names().resolve_all(wanted.segments, "--by"))
    others.push_back({heading.names[position], position, Role::segment});

  selection.pixels = heading.holds_bytes && takes_pixels(preprocessing) &&
                     selection.copied.empty() && data.cells.missing.empty() &&
                     others.size() == targets &&
                     preprocessing.features.size() + heading.labels == heading.names.size();
  for (const NeededColumn& column : matcher.features()) {
    if (!selection.pixels)
      selection.columns.push_back(
          column_for(preprocessing.features[column.feature], matcher.feature(column)));
  }
  selection.columns.insert(selection.columns.end(), others.begin(), others.end());
  return selection;
}

}  // namespace

Column column_for(const Feature& feature, std::size_t position) {
  const bool was_empty =
      feature.is_quantity() && feature.lowest == 0 && feature.highest == 0 && !feature.flags_gaps();
  if (feature.part.shares_cell())
    return {.name = feature.source_name(),
            .position = position,
            .kind = ColumnKind::category,
            .part = feature.part};
  Column column{.name = feature.name,
                .position = position,
                .notation = feature.notation,
                .is_idle = was_empty};
  column.state_kind(feature.kind);
  if (!feature.get<block::Cycles>().has_time_of_day) column.notation.zone = ZoneRule::any;
  column.notation.form = form_of_range(feature.lowest, feature.highest);
  return column;
}

ScoringReader::ScoringReader(const Source& source, const Encoder& encoder, const DataSpec& data,
                             const Wanted& wanted, Notes& notes)
    : source_(source),
      is_pipe_(source.is_pipe() ||
               std::ranges::any_of(source.more_files,
                                   [](const auto& file) { return Source{file}.is_pipe(); })),
      expected_(expected_of(encoder.preprocessing(), data, wanted)),
      data_(&data),
      bad_cells_(wanted.bad_cells),
      reader_(open_table(source, data.dialect, expected_, notes)),
      selection_(select(reader_->heading(), encoder.preprocessing(), data, wanted)),
      encoder_(encoder) {}

std::vector<std::string> ScoringReader::copied_names() const {
  std::vector<std::string> names;
  names.reserve(selection_.copied.size());
  for (const std::size_t position : selection_.copied) names.push_back(heading().names[position]);
  return names;
}

std::vector<Evidence> ScoringReader::evidence_in(Table& table) const {
  std::vector<Evidence> all = gather_evidence(table, data_->cells);
  for (Evidence& evidence : all) {
    if (!data_->dialect.decimal) break;
    evidence.points = evidence.commas = 0;
    evidence.has_two_readings = false;
  }
  return all;
}

std::vector<Evidence> ScoringReader::survey_file() const {
  std::vector<Evidence> all(selection_.columns.size());
  const auto add = [&](Block& block) {
    try {
      block.parse();
    } catch (const Error&) {
      return false;  // and the reading that follows says why
    }
    const std::vector<Evidence> found = evidence_in(block.table);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] += found[i];
    return true;
  };
  Notes told_already;
  const auto reader = open_table(source_, data_->dialect, expected_, told_already);
  for (Block block; reader->take(selection_, block);) {
    if (!add(block) && block.for_each_line) block.for_each_line(add);
  }
  return all;
}

Table ScoringReader::read_all(std::size_t threads, Notes& notes) {
  Table table = read_table(*reader_, selection_, threads);
  if (!is_pipe_) follow_file(table, evidence_in(table), notes);
  type_columns(table,
               {.rules = data_->cells, .decimal = data_->dialect.decimal, .is_for_a_model = true},
               notes);
  check_rows(table, data_->dialect);
  check_exposures(encoder_.preprocessing(), table);
  return table;
}

UnusualValues ScoringReader::finish(Block& block) {
  block.parse();
  Notes readings;
  if (!is_pipe_) {
    // Most blocks speak for themselves. Only one that does not costs a second reading of the file.
    const std::vector<Evidence> own = evidence_in(block.table);
    const auto of_file = [this]() -> const std::vector<Evidence>& {
      const std::scoped_lock lock(surveying_);
      return file_evidence_ ? *file_evidence_ : file_evidence_.emplace(survey_file());
    };
    follow_file(block.table, confirms_notations(block.table, own) ? own : of_file(), readings);
  }
  Notes repeated_for_every_block;
  BadCellCounts bad_cells = type_columns(block.table,
                                         {.rules = data_->cells,
                                          .decimal = data_->dialect.decimal,
                                          .bad_cells = bad_cells_,
                                          .is_for_a_model = true},
                                         repeated_for_every_block);
  check_exposures(encoder_.preprocessing(), block.table);
  UnusualValues unusual = encoder_.find_unusual(block.table);
  unusual.bad_cells = std::move(bad_cells);
  unusual.readings = std::move(readings);
  return unusual;
}

}  // namespace vnet
