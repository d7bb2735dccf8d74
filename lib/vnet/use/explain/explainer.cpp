#include "vnet/use/explain/explainer.hpp"

#include <array>

#include "vnet/core/random.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/explain/shortcut.hpp"

namespace vnet {

namespace {

using Ends = std::array<double, 2>;  // These are the outputs for a background row and the subject.

// It visits every subset of the players, in the order of a Gray code.
Walk through_subsets(Walk walk) {
  for (std::uint32_t step = 1; step < 1U << walk.players.size(); ++step)
    walk.turns.push_back({static_cast<std::uint32_t>(std::countr_zero(step))});
  return walk;
}

void add_exact_effects(const Walk& walk, std::span<const double> outputs, Ends ends, double weight,
                       std::span<double> effects) {
  const std::size_t players = walk.players.size();
  std::vector<double> by_subset(outputs.size() + 1);
  for (std::size_t i = 1; i < by_subset.size(); ++i) by_subset[i ^ (i >> 1)] = outputs[i - 1];
  by_subset.front() = ends[0];
  by_subset.back() = ends[1];
  // The share of all orders in which a player comes right after one set of so many others.
  std::vector<double> shares{weight / static_cast<double>(players)};
  for (std::size_t size = 1; size < players; ++size)
    shares.push_back(shares.back() * static_cast<double>(size) /
                     static_cast<double>(players - size));
  for (std::size_t subset = 0; subset < by_subset.size(); ++subset) {
    for (std::size_t i = 0; i < players; ++i) {
      const std::size_t joined = subset | std::size_t{1} << i;
      if (joined != subset)
        effects[walk.players[i]] += shares[static_cast<std::size_t>(std::popcount(subset))] *
                                    (by_subset[joined] - by_subset[subset]);
    }
  }
}

// In each round the players join in a random order, and leave in the same. That is the walk of the
// reverse order, and makes up for every interaction of two. The ends need no scoring.
Walk through_orders(Walk walk, std::size_t rounds, Random random) {
  RowList order = all_rows(walk.players.size());
  walk.turns.reserve(2 * rounds * order.size());
  for (std::size_t half = 0; half < 2 * rounds; ++half) {
    if (half % 2 == 0) random.shuffle(order);
    for (const std::uint32_t player : order) walk.turns.push_back({player, player != order.back()});
  }
  return walk;
}

// Takes the walk's outputs off the front of `outputs`.
void add_sampled_effects(const Walk& walk, std::span<const double>& outputs, Ends ends,
                         double weight, std::span<double> effects) {
  double share =
      weight * static_cast<double>(walk.players.size()) / static_cast<double>(walk.turns.size());
  double before = ends[0];
  for (const auto [player, is_scored] : walk.turns) {
    const double after = is_scored ? outputs.front() : ends.at(share > 0 ? 1 : 0);
    effects[walk.players[player]] += share * (after - std::exchange(before, after));
    if (is_scored) {
      outputs = outputs.subspan(1);
    } else {
      share = -share;
    }
  }
}

}  // namespace

std::vector<std::size_t> features_of(const InputColumn& column) {
  std::vector<std::size_t> features(column.count);
  std::iota(features.begin(), features.end(), column.first);
  return features;
}

std::string unit_of(const Targets& targets, std::optional<std::size_t> output) {
  return additive_unit(targets,
                       output ? quote(targets.output_names()[*output]) : "the predicted class");
}

Explainer::Explainer(Runner& runner, std::span<const Subject> background,
                     const ExplainOptions& options, Players players)
    : runner_(&runner),
      background_(background),
      players_(std::move(players)),
      output_(explained_output(runner.model().targets(), options.output)),
      link_(head_of(runner.members().front(), runner.model().spec.training.loss).link),
      layout_(runner.model().preprocessing) {
  const ModelData& model = runner.model();
  if (players_.empty()) {
    std::ranges::transform(input_columns(model.preprocessing.features),
                           std::back_inserter(players_), features_of);
  }
  // With few columns an order is cheap, and one interaction of three weighs more.
  constexpr double many = 32;
  rounds_ = static_cast<double>(options.samples) / static_cast<double>(2 * background.size()) *
            std::max(many / static_cast<double>(players_.size()), 1.0);

  const std::vector<double> weights = member_weights(model.spec);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    std::unique_ptr<Tracer> tracer = trace_by_shortcut(model, i, background, players_);
    members_.push_back(
        {i, weights[i] / total,
         tracer ? std::move(tracer) : trace_whole_rows(runner, i, background, players_)});
  }
  background_outputs_ = outputs_of(background);
}

Explainer::Outputs Explainer::outputs_of(std::span<const Subject> subjects) const {
  const Dataset data = inputs_of(subjects);
  const RowList rows = all_rows(subjects.size());
  Outputs outputs{runner_->scorer().outputs(data, rows)};
  for (const Member& member : members_)
    outputs.by_member.push_back(runner_->scorer_of(member.index).outputs(data, rows));
  return outputs;
}

double Explainer::additive(const Array& outputs, std::size_t row, std::size_t index) const {
  return additive_output(runner_->model().targets(), {&outputs(row, 0), outputs.shape(1)}, link_,
                         index);
}

// The members' mean is not the model's output where, say, a bound on the target holds some back.
Explainer::Level Explainer::level_of(const Outputs& outputs, std::size_t row,
                                     std::size_t index) const {
  Level level{additive(outputs.whole, row, index)};
  double gap = 0;
  double spread = 0;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const double own = level.by_member.emplace_back(additive(outputs.by_member[i], row, index));
    gap += members_[i].share * (own - level.whole);
    spread += members_[i].share * std::abs(own - level.whole);
  }
  for (double& own : level.by_member) own -= gap;
  constexpr double rounding = 1e-3;
  return std::abs(gap) < rounding * spread ? level : Level{level.whole};
}

RowList Explainer::differing_players(const Subject& start, const Subject& subject) const {
  const auto differs = [&](std::size_t i) {
    const float* const inputs = start.inputs.data();
    // Rare categories have the same inputs, but target encodings of their own.
    return !std::equal(inputs + layout_.start_of(i), inputs + layout_.start_of(i + 1),
                       subject.inputs.data() + layout_.start_of(i)) ||
           (!layout_.joint_blocks().empty() && start.values[i] != subject.values[i]);
  };
  RowList players = all_rows(players_.size());
  std::erase_if(players, [&](std::uint32_t player) {
    return std::ranges::none_of(players_[player], differs);
  });
  return players;
}

// Null stands for the whole model. Members differ in their interactions, so between them they need
// twice its rounds.
std::size_t Explainer::rounds_of(const Member* member) const {
  return static_cast<std::size_t>(std::ceil((member != nullptr ? 2 * member->share : 1) * rounds_));
}

bool Explainer::can_enumerate(std::size_t differing, bool by_member) const {
  constexpr std::size_t always_exact = 8;
  constexpr std::size_t never_exact = 24;
  if (players_.size() <= always_exact) return true;
  std::size_t rounds = 0;
  for (const Member& member : members_) rounds += rounds_of(by_member ? &member : nullptr);
  return differing < never_exact && members_.size() << differing <= 2 * rounds * differing;
}

std::vector<double> Explainer::trace_whole_model(const Walk& walk, std::size_t index) {
  const auto rows =
      static_cast<std::size_t>(std::ranges::count_if(walk.turns, &Walk::Turn::is_scored));
  Array mean = xt::zeros<float>({rows, background_outputs_.whole.shape(1)});
  for (const Member& member : members_) {
    member.tracer->trace({&walk, 1}, [sum = mean.data(), &member](const Array& some) mutable {
      for (const float output : some.storage()) *sum++ += static_cast<float>(member.share) * output;
    });
  }
  std::vector<double> outputs(rows);
  for (std::size_t row = 0; row < rows; ++row) outputs[row] = additive(mean, row, index);
  return outputs;
}

Explanation Explainer::explain(const Subject& subject) {
  const Targets& targets = runner_->model().targets();
  const Outputs own = outputs_of({&subject, 1});
  Explanation result{.prediction = std::vector<double>(targets.width()),
                     .effects = std::vector<double>(players_.size())};
  to_prediction(targets, {own.whole.data(), own.whole.size()}, link_, result.prediction);
  result.index =
      output_.value_or(decide(targets, result.prediction, runner_->model().threshold).value_or(0));
  const Level end = level_of(own, 0, result.index);
  result.output = end.whole;
  for (const Member& member : members_) member.tracer->aim_at(subject);

  const double weight = 1 / static_cast<double>(background_.size());
  std::vector<Level> starts;
  std::vector<Walk> shared;
  for (std::size_t row = 0; row < background_.size(); ++row) {
    const Level& start = starts.emplace_back(level_of(background_outputs_, row, result.index));
    result.base += weight * start.whole;
    Walk walk{row, differing_players(background_[row], subject)};
    if (walk.players.empty()) continue;
    const bool by_member = !start.by_member.empty() && !end.by_member.empty();
    if (can_enumerate(walk.players.size(), by_member)) {
      walk = through_subsets(std::move(walk));
      add_exact_effects(walk, trace_whole_model(walk, result.index), {start.whole, end.whole},
                        weight, result.effects);
    } else if (by_member) {
      shared.push_back(std::move(walk));
    } else {
      walk = through_orders(std::move(walk), rounds_of(nullptr), Random(row));
      const std::vector<double> outputs = trace_whole_model(walk, result.index);
      std::span rest(outputs);
      add_sampled_effects(walk, rest, {start.whole, end.whole}, weight, result.effects);
    }
  }

  // A mean's Shapley values are the mean of its terms' values. So each member can take orders of
  // its own, and a turn then costs one network in place of all.
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Member& member = members_[i];
    std::vector<Walk> walks;
    for (const Walk& walk : shared)
      walks.push_back(
          through_orders(walk, rounds_of(&member), Random(walk.start * members_.size() + i)));
    std::vector<double> outputs;
    member.tracer->trace(walks, [&](const Array& some) {
      for (std::size_t row = 0; row < some.shape(0); ++row)
        outputs.push_back(additive(some, row, result.index));
    });
    std::span<const double> rest(outputs);
    for (const Walk& walk : walks)
      add_sampled_effects(walk, rest, {starts[walk.start].by_member[i], end.by_member[i]},
                          weight * member.share, result.effects);
  }
  return result;
}

}  // namespace vnet
