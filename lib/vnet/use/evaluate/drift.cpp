#include "vnet/use/evaluate/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/features/profile.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/table/type_inference.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/use/inference.hpp"

namespace vnet {
namespace {

struct Counts {
  std::vector<Histogram> columns{};
  // These follow the model's profile of held-out predictions, and then that of its training rows.
  std::vector<std::vector<Histogram>> predictions{};
  std::vector<double> unseen{};  // Each feature has so many rows with a value unseen in training.
  UnusualValues unreadable{};
  std::size_t rows = 0;

  explicit Counts(const ModelData& model) : unseen(model.preprocessing.features.size()) {
    for (const Histogram& column : model.preprocessing.profile) columns.push_back(column.emptied());
    for (const auto* profile : {&model.prediction_profile, &model.training_prediction_profile}) {
      std::vector<Histogram>& empty = predictions.emplace_back();
      for (const Histogram& output : *profile) empty.push_back(output.emptied());
    }
  }

  void add(const Table& table, Inference& inference) {
    const Encoder& encoder = inference.encoder();
    rows += table.rows;
    count_rows(table, encoder.preprocessing().case_sensitive, columns);
    const std::vector<const Column*> features = table.with_role(Role::feature);
    for (std::size_t i = 0; i < features.size(); ++i)
      unseen[i] += static_cast<double>(encoder.count_unseen(i, *features[i]));
    inference.answer_in_slices(table, {}, [&](std::size_t, const Inference::Answers& answers) {
      for (std::vector<Histogram>& profile : predictions) {
        for (std::size_t row = 0; row < answers.predictions.shape(0); ++row) {
          for (std::size_t i = 0; i < profile.size(); ++i)
            profile[i].add_number(answers.predictions(row, i));
        }
      }
    });
  }

  void add(const Counts& more) {
    rows += more.rows;
    unreadable.add(more.unreadable);
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].add(more.columns[i]);
    for (std::size_t kind = 0; kind < predictions.size(); ++kind) {
      for (std::size_t i = 0; i < predictions[kind].size(); ++i)
        predictions[kind][i].add(more.predictions[kind][i]);
    }
    std::ranges::transform(unseen, more.unseen, unseen.begin(), std::plus{});
  }
};

Counts count_file(const ModelData& model, const DriftJob& job, const Device& device, Notes& notes) {
  Inference inference(model, device);
  // A column that has turned into text is drift too, and shows as gaps.
  ScoringReader reader(job.source, inference.encoder(), job.data, {.bad_cells = BadCells::missing},
                       notes);
  const auto count = [&](Block& block) {
    Counts counts(model);
    counts.unreadable.bad_cells = reader.finish(block).bad_cells;
    counts.add(block.table, inference);
    return counts;
  };
  Counts all(model);
  inference.stream(reader, count, [&](const Counts& more) { all.add(more); });
  if (all.rows == 0) throw no_rows(reader.heading().source);
  all.unreadable.report(reader.heading().source, model.preprocessing, notes);
  return all;
}

void drop_ignored(std::vector<ColumnDrift>& columns, std::span<const std::string> ignore) {
  std::vector<std::string> names;
  for (const ColumnDrift& column : columns) names.push_back(column.name);
  for (const std::string& pattern : ignore) {
    const auto fits = [&](const std::string& name) {
      return matches(case_folded(pattern), case_folded(name));
    };
    if (std::ranges::none_of(names, fits))
      throw Error(Failure::usage, "--ignore: the model has no column " + quote(pattern),
                  suggest(pattern, names));
    std::erase_if(columns, [&](const ColumnDrift& column) { return fits(column.name); });
  }
}

ColumnDrift drift_of(const Feature& feature, const Histogram& expected, const Histogram& found,
                     double unseen) {
  ColumnDrift drift{feature.column_name(),
                    feature.column_kind(),
                    expected,
                    found,
                    stability_index(expected, found),
                    unseen / found.rows()};
  // The bins pool the less common categories, so they do not show that all of them are new.
  const double usual =
      std::min(std::max(expected.novel, static_cast<double>(feature.rare.size())), expected.rows());
  if (feature.is_categorical() && drift.unseen > usual / expected.rows())
    drift.psi = std::max(drift.psi, stability_index(expected, usual, found, unseen));
  if (!feature.is_time()) return drift;
  // New rows are always later, so of dates only the gaps count, once they have moved at all.
  constexpr double slight = 0.01;
  const double of_gaps = stability_index(expected, expected.gaps, found, found.gaps);
  drift.is_gated = of_gaps > slight;
  if (drift.is_gated) drift.psi = of_gaps;
  return drift;
}

// A model is surer of its training rows than of new ones, and the members that predicted the
// held-out rows are not the whole model. So predictions have drifted only if they are unlike both.
ColumnDrift prediction_drift(const ModelData& model, const Counts& counts, std::size_t output,
                             const std::string& name) {
  const auto against = [&](const Histogram& expected, const Histogram& found) {
    return ColumnDrift{name, ColumnKind::number, expected, found, stability_index(expected, found)};
  };
  ColumnDrift held_out = against(model.prediction_profile[output], counts.predictions[0][output]);
  if (output >= model.training_prediction_profile.size()) return held_out;
  return std::ranges::min(
      held_out, against(model.training_prediction_profile[output], counts.predictions[1][output]),
      {}, &ColumnDrift::psi);
}

double worst_index(std::span<const ColumnDrift> sorted) {
  return sorted.empty() || !sorted.front().is_gated ? 0 : sorted.front().psi;
}

}  // namespace

Scores Drift::scores() const {
  return {{"psi", worst_index(columns)}, {"prediction_psi", worst_index(predictions)}};
}

Drift measure_drift(const ModelData& model, const DriftJob& job, const Device& device,
                    Notes& notes) {
  const std::vector<Histogram>& profile = model.preprocessing.profile;
  if (profile.empty())
    throw Error(Failure::file,
                "the model has no profile of its training rows, since an earlier release wrote it",
                "train it again with this version of vnet");
  const Counts counts = count_file(model, job, device, notes);

  Drift drift{.rows = counts.rows};
  const std::vector<Feature>& features = model.preprocessing.features;
  for (const InputColumn& column : input_columns(std::span(features).first(profile.size()))) {
    std::vector<ColumnDrift> parts;
    for (std::size_t i = column.first; i < column.first + column.count; ++i)
      parts.push_back(drift_of(features[i], profile[i], counts.columns[i], counts.unseen[i]));
    // A list has drifted as far as its worst part. Among the many elements of a vector a few are
    // always far off by chance, so the worst twentieth is passed over.
    std::ranges::stable_sort(parts, std::greater{}, &ColumnDrift::psi);
    drift.columns.push_back(
        parts[features[column.first].part.is_element() ? parts.size() / 20 : 0]);
    if (profile.size() < features.size()) drift.columns.back().name = "pixels";
  }
  drop_ignored(drift.columns, job.ignore);
  const std::vector<std::string> outputs = model.targets().output_names();
  for (std::size_t i = 0; i < model.prediction_profile.size(); ++i)
    drift.predictions.push_back(prediction_drift(model, counts, i, outputs[i]));
  for (auto* list : {&drift.columns, &drift.predictions})
    std::ranges::stable_sort(*list, std::greater{}, [](const ColumnDrift& column) {
      return std::pair(column.is_gated, column.psi);
    });

  constexpr std::size_t fewest_rows = 100;
  const std::size_t fewer = std::min(counts.rows, static_cast<std::size_t>(profile.front().rows()));
  if (fewer < fewest_rows) {
    notes.caveat({Topic::unusual_values},
                 fmt::format("with only {}{}, just a large change raises the psi, since what "
                             "chance could give is taken off",
                             counted(fewer, "row"), fewer < counts.rows ? " in training" : ""));
  }
  return drift;
}

}  // namespace vnet
