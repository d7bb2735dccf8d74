#include "vnet/fit/prepare/fit_preprocessing.hpp"

#include <fmt/format.h>

#include "vnet/data/dataset/row_weights.hpp"
#include "vnet/data/features/exposure.hpp"
#include "vnet/data/features/fit_features.hpp"
#include "vnet/data/features/fit_trends.hpp"
#include "vnet/data/features/profile.hpp"
#include "vnet/data/targets/encoding.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/fit/prepare/contradicted_directions.hpp"
#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/model/objective/choice.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

FeatureOptions options_without_embedding(const DataSpec& data, const Table& table) {
  FeatureOptions options{.scale = data.scale.value(),
                         .case_sensitive = data.cells.case_sensitive,
                         .lists_all_codes = data.statistics || data.horizon > 0,
                         .has_past = data.horizon > 0,
                         .flags_marks = data.marks.value_or(false),
                         .has_calendar = data.calendar.value_or(false)};
  if (data.split.by == SplitSpec::By::time)
    options.time_position = table.with_role(Role::split).front()->position;
  return options;
}

FeatureOptions feature_options(const Spec& spec, const Table& table) {
  FeatureOptions options = options_without_embedding(spec.data, table);
  const LayerSpec first = shared_first_layer(spec);
  if (!traits_of(first.type).embeds_columns) return options;
  if (table.pixels)
    throw Error(Failure::usage, "layers[0] (Embedding) would pass the bytes of images on unchanged",
                "remove it");
  options.embeds_sparsely = first.flag_or("sparse", false);
  if (first.whole("number_width") > 0) options.bins = first.whole("bins");
  if (first.whole("category_width") > 0)
    options.fewest_embedded_categories = first.whole("min_categories");
  return options;
}

// A member without the layer would stay flat where the others go on.
bool asks_for_trends(const Spec& spec, const Targets& targets) {
  const std::vector<MemberSettings> members = members_of(spec);
  const auto count = std::ranges::count_if(members, [](const MemberSettings& member) {
    return traits_of(member.layers.back().type).adds_trends;
  });
  if (count == 0) return false;
  const auto goes_on = [](const MemberSettings& member) {
    return traits_of(member.layers.back().type).adds_trends ||
           member.layers.front().flag_or("unsquashed", false);
  };
  if (std::ranges::all_of(members, goes_on) &&
      traits_of(members.front().layers.front().type).embeds_columns && can_have_trends(targets))
    return true;
  throw Error(Failure::usage,
              "Trend is for a regression of one target, without Poisson or Tweedie, whose members "
              "all start with an Embedding and end with Trend",
              "leave that layer out");
}

// The frame of a forecast bypasses the network, which only an Embedding lets it do.
void check_can_forecast(const Spec& spec) {
  if (std::ranges::all_of(members_of(spec), [](const MemberSettings& member) {
        return traits_of(member.layers.front().type).embeds_columns &&
               end_of(member.layers).is_unbounded;
      }))
    return;
  throw Error(Failure::usage,
              "data.horizon is for networks that start with an Embedding, and whose outputs may be "
              "any number",
              "put \"Embedding\" first, and end with a DenseLayer");
}

// An autoencoder can give back only inputs that are quantities or flags, and has no target to which
// any could be fitted.
void check_can_reconstruct(const Spec& spec, const Preprocessing& fitted) {
  const auto refuse_if = [](bool is_given, const char* what, const char* remedy) {
    if (is_given)
      throw Error(Failure::usage, fmt::format("a reconstruction cannot have {}", what), remedy);
  };
  refuse_if(traits_of(shared_first_layer(spec).type).embeds_columns, "an Embedding", "remove it");
  refuse_if(fitted.has_text(), "free text", "put such columns in data.ignore");
  refuse_if(static_cast<bool>(spec.data.statistics), "data.statistics", "remove it");
  refuse_if(!spec.data.monotone.empty(), "data.monotone", "remove it");
  refuse_if(spec.data.target_transform != TargetTransform::none, "data.target_transform",
            "remove it");
}

// The series of one table may differ in size by many powers of ten. Floats keep the digits of the
// small ones only around 0, and so do seasons that grow with their level.
Targets scaled_around_zero(Targets targets) {
  for (Target& target : targets.columns) {
    if (target.scaling.suits_floats()) target.scaling.center = 0;
  }
  return targets;
}

void check_targets_for(const Constraints& constraints, const Targets& targets) {
  if (constraints.exposure && !targets.variance_power)
    throw Error(Failure::usage, "data.exposure is for the losses Poisson and Tweedie",
                "pass --set loss=Poisson for counts, or --set loss=Tweedie for amounts");
  if (!constraints.directions.empty() && targets.strata() > 2)
    throw Error(
        Failure::usage,
        fmt::format("data.monotone is about a value or a positive class, but the target has {}",
                    counted(targets.strata(), "class")),
        "if they have an order, pass --task regression");
}

std::vector<Feature> constrained(std::vector<Feature> features, const Constraints& constraints) {
  for (Feature& feature : features) {
    const auto given = constraints.directions.find(feature.position);
    const bool is_exposure = constraints.exposure == feature.position;
    if (given == constraints.directions.end() && !is_exposure) continue;
    if (!feature.is_quantity())
      throw Error(Failure::usage,
                  fmt::format("{} is for numbers, but column {} is read as a {}",
                              is_exposure ? "data.exposure" : "data.monotone", quote(feature.name),
                              column_kind_names(feature.kind)),
                  "write its values as numbers, and list it in data.numeric");
    if (!is_exposure) {
      feature.set_direction(given->second.direction);
    } else if (given == constraints.directions.end() ||
               given->second.direction == Direction::increasing) {
      feature = as_exposure(feature);
    } else {
      throw Error(Failure::usage, "a mean rises with its exposure " + quote(feature.name),
                  "take that column out of data.monotone");
    }
  }
  return features;
}

Preprocessing fit_anew(const PreprocessingJob& job, FeatureOptions options, Notes& notes) {
  const auto& [request, spec, problem, partition, threads] = job;
  const Table& table = problem.table->table;
  const RowList& rows = partition.split.train;
  check_targets_for(problem.table->constraints, problem.targets);
  const RowList weighted = resampled_by_weight(partition.facts, rows);
  if (!weighted.empty()) options.weighted_rows = &weighted;
  // Weights from elsewhere give the target in its own units.
  const bool scales_targets =
      !(request.start && request.start->is_from_elsewhere()) &&
      (spec.training.loss.has_log_link() ||
       (options.scale.kind != Scale::Kind::none && end_of(spec.layers).is_unbounded));
  return {.file_columns = problem.table->file_columns,
          .case_sensitive = options.case_sensitive,
          .takes_images = table.traits.holds_images,
          .features = constrained(fit_features(table, rows, options, threads, notes),
                                  problem.table->constraints),
          .targets = scales_targets ? with_fitted_scales(problem.targets, partition.truth,
                                                         weighted.empty() ? rows : weighted)
                                    : problem.targets};
}

}  // namespace

std::size_t count_plain_inputs(const Problem& problem, const Partition& partition) {
  const Table& table = problem.table->table;
  Notes told_later;
  return Preprocessing{.features = fit_features(table, partition.split.train,
                                                options_without_embedding(problem.data, table), 1,
                                                told_later)}
      .width();
}

Preprocessing fit_preprocessing(const PreprocessingJob& job, Notes& notes) {
  const Table& table = job.problem.table->table;
  const RowList& rows = job.partition.split.train;
  const FeatureOptions options = feature_options(job.spec, table);
  const ModelData* const parent = job.request.parent();
  Preprocessing fitted = parent != nullptr ? parent->preprocessing : fit_anew(job, options, notes);
  if (fitted.targets.reconstructs) check_can_reconstruct(job.spec, fitted);
  check_exposures(fitted, table);
  check_exposed_targets(fitted, table, job.partition.truth);
  if (parent == nullptr && asks_for_trends(job.spec, fitted.targets) && !options.has_past) {
    const RowList weighted = resampled_by_weight(job.partition.facts, rows);
    fitted.features =
        with_trends(fitted, table, job.partition.truth, weighted.empty() ? rows : weighted);
  }
  if (parent == nullptr && job.spec.data.unsquashed == true)
    std::ranges::for_each(fitted.features, &Feature::add_unsquashed);
  if (options.has_past) check_can_forecast(job.spec);
  if (parent == nullptr && options.has_past) fitted.targets = scaled_around_zero(fitted.targets);
  if (parent != nullptr) {
    fitted.targets = job.problem.targets;
    Encoder(fitted).find_unusual(table).report(table.source, fitted, notes);
  }
  fitted.targets = with_range(fitted.targets, job.spec.data.target_range);
  fitted.targets = with_stakes(fitted.targets, job.spec);
  if (parent == nullptr)
    refuse_contradicted_directions(fitted, table, job.partition, job.problem.table->constraints);
  fitted.profile = table.pixels ? std::vector{profile_pixels(*table.pixels, rows)}
                                : profile_columns(table, rows, fitted.case_sensitive, job.threads);
  fitted.background = make_background(table, rows, Encoder(fitted));
  return fitted;
}

}  // namespace vnet
