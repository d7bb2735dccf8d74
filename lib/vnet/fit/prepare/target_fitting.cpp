#include "vnet/fit/prepare/target_fitting.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/features/fit_target_encodings.hpp"
#include "vnet/data/features/fit_text.hpp"

namespace vnet {
namespace {

std::size_t category_named(const std::string& name, std::span<const Feature> features) {
  std::vector<std::string> categories;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i].codes() == 0) continue;
    if (case_folded(features[i].name) == case_folded(name)) return i;
    categories.push_back(features[i].name);
  }
  throw Error(Failure::usage,
              fmt::format("data.statistics: {} is no feature of categories", quote(name)),
              "list a column of numbers in data.categorical too; " + suggest(name, categories));
}

std::vector<FeatureTuple> listed_encodings(const StatisticsSpec& spec,
                                           std::span<const Feature> features) {
  std::vector<FeatureTuple> tuples;
  for (const std::vector<std::string>& names : spec.listed) {
    tuples.emplace_back();
    for (const std::string& name : names) tuples.back().push_back(category_named(name, features));
  }
  return tuples;
}

}  // namespace

TargetFitting::TargetFitting(Preprocessing& preprocessing, const Job& job, bool keeps_encodings)
    : sets_(job.data.split.by == SplitSpec::By::time), folds_(job.folds) {
  Supervision supervision{sets_};
  for (std::uint32_t row = 0; row < job.parts.size(); ++row) {
    if (!part::trains(job.parts[row])) continue;
    supervision.rows.push_back(row);
    supervision.groups.push_back(
        static_cast<std::uint8_t>(group_of(job.parts[row] - part::first_training)));
    supervision.weights.push_back(std::isnan(job.facts[row].weight) ? 1 : job.facts[row].weight);
  }
  const double mean = std::accumulate(supervision.weights.begin(), supervision.weights.end(), 0.0) /
                      static_cast<double>(supervision.rows.size());
  for (float& weight : supervision.weights)
    weight = mean > 0 ? static_cast<float>(weight / mean) : 1;
  add_signals(supervision, preprocessing.targets, job.truth);

  std::vector<Feature>& features = preprocessing.features;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (!features[i].is_text()) continue;
    const auto [model, fit] =
        fit_text(job.table, i, supervision, !preprocessing.targets.classes.empty(), job.threads);
    features[i].set(block::Text{model});
    fits_.push_back(fit);
  }

  std::vector<FeatureTuple> tuples;
  for (const InputBlock& any : preprocessing.joint_blocks) {
    if (const auto* const encoding = std::get_if<block::TargetEncoding>(&any))
      tuples.push_back(encoding->features);
  }
  preprocessing.remove_target_encodings();
  const Encoder encoder(preprocessing);
  Codes codes;
  for (const Column* column : job.table.with_role(Role::feature))
    codes.push_back(encoder.codes_of(codes.size(), *column, supervision.rows));
  if (!keeps_encodings)
    tuples = job.data.statistics.automatic == true
                 ? choose_target_encodings(features, codes, supervision, job.threads)
                 : listed_encodings(job.data.statistics, features);
  for (const FeatureTuple& tuple : tuples) {
    const auto [encoding, fit] = fit_target_encoding(tuple, codes, supervision);
    preprocessing.joint_blocks.emplace_back(encoding);
    fits_.push_back(fit);
  }

  for (const InputLayout layout(preprocessing); const PlacedBlock& placed : layout.blocks()) {
    if (!placed.is<block::Text, block::TargetEncoding>()) continue;
    // A text's last input is its length, which does not depend on the target.
    for (std::size_t i = 0; i < placed.width - (placed.is<block::Text>() ? 1 : 0); ++i)
      inputs_.push_back(placed.first + i);
  }
}

void TargetFitting::cross_fit(const Table& table, Dataset& data, std::span<const std::size_t> parts,
                              const Encoder& encoder, bool has_members) const {
  if (fits_.empty()) return;
  RowList rows = all_rows(table.rows);
  std::erase_if(rows, [&](std::uint32_t row) { return !part::trains(parts[row]); });
  const std::size_t judged_groups = has_members ? cross_groups : 0;
  data.member_inputs = xt::zeros<float>({table.rows, judged_groups * inputs_.size()});
  std::size_t first = 0;
  for (const auto& fit : fits_) {
    std::size_t count = 0;
    fit->encode(table, rows, encoder, [&](std::uint32_t row, std::span<const BySet> inputs) {
      const std::size_t group = group_of(parts[row] - part::first_training);
      count = inputs.size();
      for (std::size_t i = 0; i < count; ++i) {
        data.inputs(row, inputs_[first + i]) = inputs[i][sets_.set_for(group, group)];
        for (std::size_t judged = 0; judged < judged_groups; ++judged)
          data.member_inputs(row, judged * inputs_.size() + first + i) =
              inputs[i][sets_.set_for(group, judged)];
      }
    });
    first += count;
  }
}

MemberRows TargetFitting::for_member(const MemberRows& rows, std::size_t fold) const {
  if (fits_.empty()) return rows;
  return with_changed_inputs(rows, [inputs = inputs_, group = group_of(fold)](Dataset& data) {
    for (std::size_t row = 0; row < data.rows(); ++row) {
      for (std::size_t i = 0; i < inputs.size(); ++i)
        data.inputs(row, inputs[i]) = data.member_inputs(row, group * inputs.size() + i);
    }
    data.member_inputs = {};
  });
}

}  // namespace vnet
