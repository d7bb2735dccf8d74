#include "vnet/fit/finish/out_of_fold.hpp"

#include <numeric>

#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/nn/members.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {
namespace {

// Of the rows from `first` on, in the very arithmetic of `lower_mean`.
Array mean_of_outputs(const Blend& blend, std::span<const double> weights, std::size_t first,
                      std::size_t count) {
  std::vector<std::size_t> members;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) members.push_back(i);
  }
  Array mean = xt::zeros<float>({count, blend.members.front()->outputs.value().shape(1)});
  for (std::size_t i = 0; i < members.size(); ++i) {
    const double unit = i + 1 < members.size()
                            ? weights[members[i + 1]]
                            : std::accumulate(weights.begin(), weights.end(), 0.0);
    const float factor = static_cast<float>(weights[members[i]]) / static_cast<float>(unit);
    const float* const own = &blend.members[members[i]]->outputs.value()(first, 0);
    for (std::size_t j = 0; j < mean.size(); ++j) mean.flat(j) = (own[j] + mean.flat(j)) * factor;
  }
  return mean;
}

// The slice as rows of their own, whose inputs are its outputs as the loss takes them.
Rows outputs_as_rows(const OutOfFold::Slice& slice, const OutputFrames& frames) {
  const auto data = std::make_shared<Dataset>();
  data->inputs = slice.outputs;
  data->has_class_indices = slice.data.has_class_indices;
  data->targets.resize({slice.rows.size(), slice.data.targets.shape(1)});
  data->truth.resize({slice.rows.size(), slice.data.truth.shape(1)});
  for (std::size_t i = 0; i < slice.rows.size(); ++i) {
    std::copy_n(&slice.data.targets(slice.rows[i], 0), data->targets.shape(1),
                &data->targets(i, 0));
    if (frames)
      frames.frame(&slice.data.inputs(slice.rows[i], 0), {&data->inputs(i, 0), data->width()});
    std::ranges::copy(row_of(slice.data.truth, slice.rows[i]), &data->truth(i, 0));
    data->facts.push_back(slice.data.facts[slice.rows[i]]);
  }
  return {data, all_rows(slice.rows.size())};
}

// Networks on a back end.
struct Loaded {
  Members networks;
  std::unique_ptr<Backend> backend;
  Parameters parameters;

  Loaded(Members members, const Device& device)
      : networks(std::move(members)),
        backend(make_backend(device)),
        parameters(*backend, parameters_of(networks), 0) {}
};

}  // namespace

Members networks_of(const Blend& blend, const Preprocessing& preprocessing) {
  Tensors tensors;
  for (std::size_t i = 0; i < blend.members.size(); ++i) {
    for (const auto& [name, tensor] : blend.members[i]->weights)
      tensors.emplace(member_prefix(i, blend.members.size()) + name, tensor);
  }
  return load_members(blend.spec, preprocessing, tensors, blend.members.size());
}

void OutOfFold::calibrate(Array& outputs, const Dataset& data, std::span<const std::uint32_t> rows,
                          const OutputFrames& frames) const {
  for (std::size_t i = 0; i < rows.size() && factor_ != 1; ++i) {
    for (std::size_t j = 0; j < outputs.shape(1); ++j) {
      const auto baseline = static_cast<float>(frames.of(data, rows[i], j).center);
      outputs(i, j) = baseline + factor_ * (outputs(i, j) - baseline);
    }
  }
  for (std::size_t i = 0; i < outputs.size() && !shifts_.empty(); ++i)
    outputs.flat(i) += static_cast<float>(shifts_[i % shifts_.size()]);
}

void OutOfFold::for_each_slice(const std::function<void(const Slice&)>& visit) const {
  const std::size_t slice_rows = std::max<std::size_t>(32'768 / prepared_->targets().width(), 256);
  const std::vector<MemberSettings> members = members_of(blend_.spec);
  const OutputFrames frames(prepared_->preprocessing);
  std::optional<Loaded> loaded;
  if (!std::ranges::all_of(blend_.members,
                           [](const SharedFitted& member) { return member->outputs.has_value(); }))
    loaded.emplace(networks_of(blend_, prepared_->preprocessing), device_);
  for (std::size_t fold = 0; fold < prepared_->rows.folds.size(); ++fold) {
    if (std::ranges::count(members, fold, &MemberSettings::fold) == 0) continue;
    std::vector<double> weights;
    for (const MemberSettings& member : members)
      weights.push_back(member.fold == fold ? member.weight : 0);
    std::optional<Scorer> scorer;
    if (loaded)
      scorer.emplace(loaded->networks, loaded->parameters, blend_.spec.training.loss,
                     prepared_->targets(), weights, frames);
    prepared_->rows.folds[fold].validation.for_each_chunk([&](const Chunk& chunk) {
      for (std::size_t first = 0; first < chunk.rows.size(); first += slice_rows) {
        const std::span rows =
            std::span(chunk.rows).subspan(first, std::min(slice_rows, chunk.rows.size() - first));
        Array outputs = scorer ? scorer->outputs(*chunk.data, rows)
                               : mean_of_outputs(blend_, weights, first, rows.size());
        calibrate(outputs, *chunk.data, rows, frames);
        visit({fold, *chunk.data, rows, std::move(outputs)});
      }
    });
  }
}

std::vector<OutOfFold::Row> OutOfFold::rows() const {
  const Targets& targets = prepared_->targets();
  std::vector<Row> rows;
  for_each_slice([&](const Slice& slice) {
    for (std::size_t i = 0; i < slice.rows.size(); ++i) {
      Row& row = rows.emplace_back(slice.data.facts[slice.rows[i]].number,
                                   std::vector<double>(targets.width()));
      to_prediction(targets, {&slice.outputs(i, 0), slice.outputs.shape(1)},
                    link_of(blend_.spec.training.loss), row.prediction);
    }
  });
  // A series may have a row several times, each from another origin.
  std::ranges::stable_sort(rows, {}, &Row::number);
  rows.erase(std::ranges::unique(rows, {}, &Row::number).begin(), rows.end());
  return rows;
}

Evaluation OutOfFold::evaluate(const Thresholds& thresholds) const {
  Evaluation evaluation(prepared_->targets(), thresholds, {.naive = &prepared_->rows.naive});
  evaluation.expect(prepared_->rows.train.size());
  // A network without layers hands the outputs to the loss.
  Loaded loss_only(Members(1), {.threads = 1});
  Scorer scorer(loss_only.networks, loss_only.parameters, blend_.spec.training.loss,
                prepared_->targets());
  const OutputFrames frames(prepared_->preprocessing);
  std::vector<double> unframed(prepared_->targets().width());
  const std::optional<std::size_t> exposure = site_of(prepared_->preprocessing).offset;
  for_each_slice([&](const Slice& slice) {
    if (Sequential& network = loss_only.networks.front(); network.inputs() == 0)
      network.build({.inputs = slice.outputs.shape(1)});
    std::size_t next = 0;
    scorer.score(outputs_as_rows(slice, frames), [&](ScoredRow row) {
      if (frames) {
        to_prediction(prepared_->targets(), {&slice.outputs(next, 0), slice.outputs.shape(1)},
                      Link::none, unframed);
        row.prediction = unframed;
      }
      row.naive = row_of(slice.data.naive, slice.rows[next]);
      row.exposure = exposure_of(slice.data, slice.rows[next++], exposure);
      evaluation.add(row);
    });
  });
  return evaluation;
}

}  // namespace vnet
