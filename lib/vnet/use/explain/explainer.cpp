#include "vnet/use/explain/explainer.hpp"

#include "vnet/core/random.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {

namespace {

constexpr std::size_t visits_at_once = 256;

Subject subject_of(std::vector<double> values, const Encoder& encoder) {
  Subject subject{std::vector<float>(encoder.preprocessing().width()), std::move(values)};
  encoder.encode_row(subject.values, {}, subject.inputs);
  return subject;
}

// `values` has the output for each subset of the players, in the order of a Gray code.
std::vector<double> exact_effects(std::span<const double> values, std::size_t players) {
  std::vector<double> by_subset(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) by_subset[i ^ (i >> 1)] = values[i];
  // The share of all orders in which a player comes right after one set of so many others.
  std::vector<double> shares{1 / static_cast<double>(players)};
  for (std::size_t size = 1; size < players; ++size)
    shares.push_back(shares.back() * static_cast<double>(size) /
                     static_cast<double>(players - size));
  std::vector<double> effects(players);
  for (std::size_t subset = 0; subset < values.size(); ++subset) {
    for (std::size_t i = 0; i < players; ++i) {
      const std::size_t joined = subset | std::size_t{1} << i;
      if (joined != subset)
        effects[i] += shares[static_cast<std::size_t>(std::popcount(subset))] *
                      (by_subset[joined] - by_subset[subset]);
    }
  }
  return effects;
}

}  // namespace

std::vector<Subject> subjects_of(const Table& table, const Encoder& encoder) {
  const Dataset data = encode_inputs(table, encoder, 1);
  std::vector<Subject> subjects(table.rows,
                                {std::vector<float>(data.width()),
                                 std::vector<double>(encoder.preprocessing().features.size())});
  for (std::size_t row = 0; row < table.rows; ++row) {
    data.read_inputs(row, subjects[row].inputs.data());
    if (table.pixels)
      std::copy_n(&(*table.pixels)(row, 0), data.width(), subjects[row].values.begin());
  }
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::vector<double> values = encoder.values_of(i, *columns[i], all_rows(table.rows));
    for (std::size_t row = 0; row < table.rows; ++row) subjects[row].values[i] = values[row];
  }
  return subjects;
}

Subject subject_at(const Dataset& data, std::size_t row, std::span<const Feature> features) {
  Subject subject{std::vector<float>(data.width()), {}};
  data.read_inputs(row, subject.inputs.data());
  const InputLayout layout(features, {});
  for (std::size_t i = 0; i < features.size(); ++i)
    subject.values.push_back(decode(layout.blocks_of(i), subject.inputs.data()));
  return subject;
}

std::vector<Subject> background_of(const Encoder& encoder) {
  if (encoder.preprocessing().background.empty())
    throw Error(
        Failure::usage, "the model has no profile of its training rows to compare a row with",
        "pass --background FILE with some of them, or train it again with this version of vnet");
  std::vector<Subject> subjects;
  for (const std::vector<double>& values : encoder.preprocessing().background)
    subjects.push_back(subject_of(values, encoder));
  return subjects;
}

std::vector<Subject> read_background(const Source& source, const Encoder& encoder,
                                     const DataSpec& data, Notes& notes) {
  constexpr std::size_t most_rows = 64;
  ScoringReader reader(source, encoder, data, {}, notes);
  std::vector<Subject> sample;
  Random random(0);
  std::uint32_t seen = 0;
  for (Block block; reader.take(block);) {
    std::ignore = reader.finish(block);
    for (Subject& subject : subjects_of(block.table, reader.encoder())) {
      // Reservoir sampling.
      const std::size_t place = seen++ < most_rows ? sample.size() : random.below(seen);
      if (place >= most_rows) continue;
      sample.resize(std::max(sample.size(), place + 1));
      sample[place] = std::move(subject);
    }
  }
  if (sample.empty()) throw no_rows(reader.heading().source);
  for (Subject& subject : sample) {
    if (encoder.preprocessing().has_text())
      subject = subject_of(subject.values, encoder);  // This empties its texts.
  }
  return sample;
}

std::vector<std::size_t> features_of(const InputColumn& column) {
  std::vector<std::size_t> features(column.count);
  std::iota(features.begin(), features.end(), column.first);
  return features;
}

std::string unit_of(const Targets& targets, std::optional<std::size_t> output) {
  return additive_unit(targets,
                       output ? quote(targets.output_names()[*output]) : "the predicted class");
}

// Goes from a background row towards the subject and back, changing one player at each step.
class Explainer::Walk {
 public:
  Walk(Explainer& explainer, const Subject& start, const Subject& subject, std::size_t index)
      : explainer_(explainer),
        layout_(explainer.layout_),
        ends_{&start, &subject},
        index_(index),
        inputs_(start.inputs),
        values_(start.values),
        sides_(start.values.size()),
        shortcut_(explainer.shortcut_.get()) {
    if (shortcut_ == nullptr) return;
    fronts_ = {shortcut_->fronts_of(start.inputs), shortcut_->fronts_of(subject.inputs)};
    shortcut_->take(0, inputs_.size(), fronts_[0]);
  }

  [[nodiscard]] bool changes(std::span<const std::size_t> features) const {
    return std::ranges::any_of(features, [&](std::size_t i) {
      const float* const start = ends_[0]->inputs.data();
      // Rare categories have the same inputs, but target encodings of their own.
      return !std::equal(start + layout_.start_of(i), start + layout_.start_of(i + 1),
                         ends_[1]->inputs.data() + layout_.start_of(i)) ||
             (!layout_.joint_blocks().empty() && ends_[0]->values[i] != ends_[1]->values[i]);
    });
  }

  void change(std::span<const std::size_t> features) {
    for (const std::size_t i : features) {
      take(layout_.start_of(i), layout_.start_of(i + 1), sides_[i] ^= 1);
      values_[i] = ends_.at(sides_[i])->values[i];
    }
    for (const PlacedBlock& joint : layout_.joint_blocks()) {
      const std::span read = joint.joint_features;
      if (std::ranges::find_first_of(read, features) == read.end()) continue;
      const std::size_t side = sides_[joint.feature];
      if (std::ranges::all_of(read, [&](std::size_t i) { return sides_[i] == side; })) {
        take(joint.first, joint.first + joint.width, side);
        continue;
      }
      std::fill_n(&inputs_[joint.first], joint.width, 0.0F);
      encode_blocks({&joint, 1}, explainer_.runner_->model().preprocessing.features, values_, {},
                    inputs_.data());
      if (shortcut_ != nullptr)
        shortcut_->take(joint.first, joint.first + joint.width, shortcut_->fronts_of(inputs_));
    }
  }

  /// Notes the row as it is now.
  void visit() {
    if (shortcut_ != nullptr) {
      shortcut_->visit(waiting_);
    } else {
      std::ranges::copy(inputs_, &explainer_.batch_.inputs(waiting_, 0));
    }
    if (++waiting_ == visits_at_once) score();
  }

  /// The output at each visit.
  const std::vector<double>& score() {
    const Array outputs = shortcut_ != nullptr ? shortcut_->outputs(waiting_)
                                               : explainer_.runner_->scorer().outputs(
                                                     explainer_.batch_, all_rows(waiting_));
    for (std::size_t row = 0; row < waiting_; ++row)
      outputs_.push_back(explainer_.additive(outputs, row, index_));
    waiting_ = 0;
    return outputs_;
  }

  /// The effects of the players, from every subset of them.
  std::vector<double> enumerate(std::span<const std::uint32_t> players) {
    visit();
    for (std::size_t step = 1; step < std::size_t{1} << players.size(); ++step) {
      change(explainer_.players_[players[static_cast<std::size_t>(std::countr_zero(step))]]);
      visit();
    }
    return exact_effects(score(), players.size());
  }

  /// Samples orders. Players leave in the order in which they came, which is the reverse order's
  /// walk, and makes up for every interaction of two. `ends` has the outputs of the two rows.
  std::vector<double> sample(std::span<const std::uint32_t> players, std::array<double, 2> ends,
                             std::size_t rounds, Random random) {
    RowList order = all_rows(players.size());
    RowList steps;
    for (std::size_t half = 0; half < 2 * rounds; ++half) {
      if (half % 2 == 0) random.shuffle(order);
      for (const std::uint32_t i : order) {
        change(explainer_.players_[players[i]]);
        if (i != order.back()) visit();
        steps.push_back(i);
      }
    }
    std::vector<double> effects(players.size());
    auto output = score().begin();
    double before = ends[0];
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const bool joins = step / players.size() % 2 == 0;
      const double after = (step + 1) % players.size() == 0 ? ends.at(joins ? 1 : 0) : *output++;
      effects[steps[step]] +=
          (joins ? after - before : before - after) / static_cast<double>(2 * rounds);
      before = after;
    }
    return effects;
  }

 private:
  void take(std::size_t first, std::size_t end, std::size_t side) {
    std::copy_n(ends_.at(side)->inputs.data() + first, end - first, inputs_.data() + first);
    if (shortcut_ != nullptr) shortcut_->take(first, end, fronts_.at(side));
  }

  Explainer& explainer_;
  const InputLayout& layout_;
  std::array<const Subject*, 2> ends_;
  std::size_t index_;
  std::vector<float> inputs_;
  std::vector<double> values_;
  std::vector<std::size_t> sides_;  // Each feature now has the value of this end.
  Shortcut* shortcut_;
  std::array<Shortcut::Fronts, 2> fronts_;
  std::size_t waiting_ = 0;
  std::vector<double> outputs_;
};

Explainer::Explainer(Runner& runner, std::span<const Subject> background,
                     const ExplainOptions& options, Players players)
    : runner_(&runner),
      background_(background),
      players_(std::move(players)),
      output_(explained_output(runner.model().targets(), options.output)),
      rounds_(std::max<std::size_t>(options.samples / (2 * background.size()), 1)),
      link_(head_of(runner.members().front(), runner.model().spec.training.loss).link),
      layout_(runner.model().preprocessing),
      background_outputs_(outputs_of(background)) {
  const Preprocessing& preprocessing = runner.model().preprocessing;
  if (players_.empty()) {
    std::ranges::transform(input_columns(preprocessing.features), std::back_inserter(players_),
                           features_of);
  }
  constexpr std::size_t wide = 128;  // Below this, the later layers take most of the time.
  if (players_.size() >= wide && Shortcut::suits(runner.model())) {
    shortcut_ = std::make_unique<Shortcut>(runner.model(), visits_at_once);
  } else {
    batch_.inputs.resize({visits_at_once, preprocessing.width()});
  }
}

Array Explainer::outputs_of(std::span<const Subject> subjects) {
  Dataset data;
  data.inputs.resize({subjects.size(), subjects.front().inputs.size()});
  for (std::size_t row = 0; row < subjects.size(); ++row)
    std::ranges::copy(subjects[row].inputs, &data.inputs(row, 0));
  return runner_->scorer().outputs(data, all_rows(subjects.size()));
}

double Explainer::additive(const Array& outputs, std::size_t row, std::size_t index) const {
  return additive_output(runner_->model().targets(), {&outputs(row, 0), outputs.shape(1)}, link_,
                         index);
}

Explanation Explainer::explain(const Subject& subject) {
  const Targets& targets = runner_->model().targets();
  const Array outputs = outputs_of({&subject, 1});
  Explanation result{.prediction = std::vector<double>(targets.width()),
                     .effects = std::vector<double>(players_.size())};
  to_prediction(targets, {outputs.data(), outputs.size()}, link_, result.prediction);
  result.index =
      output_.value_or(decide(targets, result.prediction, runner_->model().threshold).value_or(0));
  result.output = additive(outputs, 0, result.index);

  const auto rows = static_cast<double>(background_.size());
  for (std::size_t row = 0; row < background_.size(); ++row) {
    const double start = additive(background_outputs_, row, result.index);
    result.base += start / rows;
    Walk walk(*this, background_[row], subject, result.index);
    RowList active = all_rows(players_.size());
    std::erase_if(active, [&](std::uint32_t player) { return !walk.changes(players_[player]); });
    if (active.empty()) continue;
    // With few columns an order is cheap, and one interaction of three weighs more.
    constexpr std::size_t many = 32;
    const std::size_t rounds = rounds_ * std::max(many, players_.size()) / players_.size();
    constexpr std::size_t always_exact = 8;
    const bool can_enumerate =
        players_.size() <= always_exact ||
        (active.size() < many && std::size_t{1} << active.size() <= 2 * rounds * active.size());
    const std::vector<double> effects =
        can_enumerate ? walk.enumerate(active)
                      : walk.sample(active, {start, result.output}, rounds, Random(row));
    for (std::size_t i = 0; i < active.size(); ++i) result.effects[active[i]] += effects[i] / rows;
  }
  return result;
}

}  // namespace vnet
