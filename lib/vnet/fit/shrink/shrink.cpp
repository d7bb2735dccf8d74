#include "vnet/fit/shrink/shrink.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vnet/core/machine.hpp"
#include "vnet/engine/train/loop.hpp"
#include "vnet/fit/shrink/synthetic_rows.hpp"
#include "vnet/use/export/int8.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {
namespace {

// The distillation set has so many rows for each real one, within these bounds.
constexpr std::size_t set_rows_for_a_real_row = 60;
constexpr std::size_t fewest_set_rows = 20'000;
constexpr std::size_t most_set_rows = 300'000;
constexpr std::size_t most_set_values = 60'000'000;
constexpr std::size_t fewest_useful_rows = 2'000;
constexpr std::size_t real_row_period = 4;  // One row of the set in so many is a real one.
constexpr std::size_t most_judging_rows = 10'000;
constexpr std::size_t trial_epochs = 1;
constexpr std::size_t final_epochs = 7;
constexpr std::size_t values_in_a_block = 256 << 10;

struct DistillationSet {
  ValueRows values;
  // Its targets are what the teacher says about each row, as the student's loss takes it. Its
  // inputs are those of the student at hand.
  std::shared_ptr<Dataset> data = std::make_shared<Dataset>();
};

// A cross-entropy compares with the teacher's probabilities, and any other loss with its outputs.
void write_soft_targets(Runner& teacher, const Dataset& block, std::size_t width, float* to) {
  const RowList rows = all_rows(block.rows());
  if (!teacher.model().spec.training.loss.is_cross_entropy()) {
    std::ranges::copy(teacher.scorer().outputs(block, rows), to);
    const OutputFrames frames(teacher.model().preprocessing);
    for (std::size_t row = 0; frames && row < rows.size(); ++row)
      frames.frame(&block.inputs(row, 0), {to + row * width, width});
    return;
  }
  const Predictions probabilities = teacher.predict(block, rows);
  // A lone output stands for the second of two classes.
  const std::size_t first = probabilities.shape(1) - width;
  for (const std::uint32_t row : rows) {
    for (std::size_t i = 0; i < width; ++i)
      *to++ = static_cast<float>(probabilities(row, first + i));
  }
}

// The set takes at most a third of the memory, or else the fewest rows that are of any use.
std::size_t rows_of_set(const ValueRows& real, std::size_t encoded_values) {
  const auto row_bytes =
      static_cast<double>(real.shape(1) * sizeof(double) + encoded_values * sizeof(float));
  const std::size_t wanted =
      std::min(std::clamp(set_rows_for_a_real_row * real.shape(0), fewest_set_rows, most_set_rows),
               most_set_values / encoded_values);
  const auto affordable = static_cast<std::size_t>(memory_limit() / 3 / row_bytes);
  const std::size_t count = std::min(wanted, std::max(affordable, fewest_useful_rows));
  require_memory(static_cast<double>(count) * row_bytes, "the distillation set");
  return count;
}

DistillationSet distillation_set(const ModelData& teacher, const ValueRows& real,
                                 const ShrinkJob& job) {
  const std::size_t columns = real.shape(1);
  Runner runner(teacher, job.device);
  const std::size_t width = runner.members().front().outputs();
  const std::size_t encoded_values = teacher.preprocessing.width() + width;
  const std::size_t count = rows_of_set(real, encoded_values);
  DistillationSet set{ValueRows::from_shape({count, columns})};
  const std::uint64_t seed = derive_seed(teacher.spec.training.seed, SeedUse::sample, 0);
  RowSynthesizer synthesizer(real, teacher.preprocessing.features, seed);
  RowList order = all_rows(real.shape(0));
  Random(seed).shuffle(order);
  for (std::size_t i = 0; i < count; ++i) {
    if (i % real_row_period == 0) {
      std::copy_n(&real(order[i / real_row_period % order.size()], 0), columns, &set.values(i, 0));
    } else {
      synthesizer.make({&set.values(i, 0), columns});
    }
  }

  const Encoder encoder(teacher.preprocessing);
  const std::size_t block_rows = std::max<std::size_t>(values_in_a_block / encoded_values, 64);
  set.data->targets = Array::from_shape({count, width});
  for (std::size_t first = 0; first < count; first += block_rows) {
    Dataset block;
    block.inputs = encode_values(set.values, first, std::min(block_rows, count - first), encoder);
    write_soft_targets(runner, block, width, &set.data->targets(first, 0));
    job.progress(0);
  }
  return set;
}

TrainingOptions distillation_options(const ModelData& student, std::size_t epochs,
                                     std::size_t rows) {
  const LossOptions& own = student.spec.training.loss;
  return {.loss = own.is_cross_entropy() ? own : LossOptions{.type = LossKind::mean_squared_error},
          .optimizer = {.type = OptimizerKind::muon,
                        .learning_rate = 0.01,
                        .momentum = 0.9,
                        .beta_2 = 0.95,
                        .weight_decay = 0.004,
                        .schedule = {.type = ScheduleKind::cosine, .warmup = 0.05},
                        .steps = 3,
                        .adam_learning_rate = 0.008},
          .epochs = epochs,
          .batch_size = rows < most_set_rows / 4 ? 256U : 512U,
          .seed = student.spec.training.seed};
}

// Trains the student on the set, apart from its last rows, and returns the loss on those.
double distil(ModelData& student, const DistillationSet& set, std::size_t epochs,
              const ShrinkJob& job, const std::function<void(double)>& progress) {
  const std::size_t count = set.values.shape(0);
  const std::shared_ptr<Dataset>& data = set.data;
  data->inputs = {};  // so that two students' inputs are never in memory
  data->inputs = encode_values(set.values, 0, count, Encoder(student.preprocessing));
  RowList training = all_rows(count);
  const RowList judging(
      training.end() - static_cast<std::ptrdiff_t>(std::min(most_judging_rows, count / 10)),
      training.end());
  training.resize(count - judging.size());

  const TrainingOptions options = distillation_options(student, epochs, count);
  Members networks = make_members(student.spec, student.preprocessing);
  const auto backend = make_backend(job.device);
  const Rows rows(data, training);
  Loop loop(networks.front(), *backend, options, rows.feed());
  loop.run({.tick = [&] {
    progress(static_cast<double>(loop.state().step) /
             static_cast<double>(epochs * loop.length().steps_per_epoch));
    return true;
  }});
  std::vector<double> predictions(judging.size() * student.targets().width());
  std::vector<float> losses(judging.size());
  Scorer(networks, loop.result(), options.loss, student.targets())
      .score_into(*data, judging, predictions, losses);
  loop.finish();
  if (job.limit.precision == CPrecision::int8) round_to_int8(networks.front());
  student.weights = weights_of(networks);
  student.spec.training = options;
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

}  // namespace

void require_shrinkable(const ModelData& teacher) {
  if (teacher.targets().reconstructs)
    throw Error(Failure::usage, "an autoencoder cannot be shrunk",
                "train one with narrower hidden_layers and --set ensemble=1");
  if (teacher.preprocessing.has_text())
    throw Error(Failure::usage,
                "a model of free text cannot be shrunk, since it cannot be exported",
                "train again with --ignore for each column of text");
}

ModelData shrink(const ModelData& teacher, const ValueRows& rows, const ShrinkJob& job) {
  require_shrinkable(teacher);
  std::vector<ModelData> students = students_for(teacher, job.limit);
  const DistillationSet set = distillation_set(teacher, rows, job);
  const std::size_t trials = students.size() > 1 ? students.size() : 0;
  const auto progress_from = [&](std::size_t done, std::size_t epochs) {
    return [=, &job](double share) {
      job.progress((static_cast<double>(done) + share * static_cast<double>(epochs)) /
                   static_cast<double>(trials * trial_epochs + final_epochs));
    };
  };
  std::pair<double, std::size_t> best{HUGE_VAL, 0};
  for (std::size_t i = 0; i < trials; ++i) {
    ModelData tried = students[i];
    best = std::min(
        best,
        {distil(tried, set, trial_epochs, job, progress_from(i * trial_epochs, trial_epochs)), i});
  }
  ModelData& student = students[best.second];
  distil(student, set, final_epochs, job, progress_from(trials * trial_epochs, final_epochs));
  student.spec.training.loss = teacher.spec.training.loss;
  student.shrunk_for = job.limit.precision;
  return std::move(student);
}

}  // namespace vnet
