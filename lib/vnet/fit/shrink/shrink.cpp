#include "vnet/fit/shrink/shrink.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vnet/core/machine.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/train/loop.hpp"
#include "vnet/use/export/int8.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

// docs/export.md states these rules.

namespace {

constexpr std::size_t lessons_for_a_row = 60;
constexpr std::size_t fewest_lessons = 20'000;
constexpr std::size_t most_lessons = 300'000;
constexpr std::size_t most_input_values = 60'000'000;
constexpr std::size_t real_row_period = 4;  // one lesson in so many is a real row
constexpr std::size_t most_judging_rows = 10'000;
constexpr std::size_t trial_epochs = 1;
constexpr std::size_t final_epochs = 7;
constexpr std::size_t block_rows = 4'096;

// Rows, and what the teacher says about them in the form that the student's loss takes.
struct Lessons {
  ValueRows values;
  Array targets;
};

Dataset encoded(const ValueRows& values, std::size_t first, std::size_t count,
                const Encoder& encoder) {
  Dataset data;
  data.inputs = Array::from_shape({count, encoder.preprocessing().width()});
  for (std::size_t i = 0; i < count; ++i)
    encoder.encode_row({&values(first + i, 0), values.shape(1)}, {},
                       {&data.inputs(i, 0), data.width()});
  return data;
}

void apply_link(Link link, std::span<float> outputs) {
  if (link == Link::none) return;
  const float largest = std::ranges::max(outputs);
  float total = 0;
  for (float& output : outputs) {
    output = static_cast<float>(link == Link::sigmoid ? 1 / (1 + std::exp(-double{output}))
                                                      : std::exp(double{output} - largest));
    total += output;
  }
  for (float& output : outputs) output /= link == Link::softmax ? total : 1;
}

Lessons lessons_from(const ModelData& teacher, const ValueRows& real, const ShrinkJob& job) {
  const std::size_t columns = real.shape(1);
  const std::size_t count =
      std::min(std::clamp(lessons_for_a_row * real.shape(0), fewest_lessons, most_lessons),
               most_input_values / teacher.preprocessing.width());
  require_memory(static_cast<double>(count * (columns * sizeof(double) +
                                              teacher.preprocessing.width() * sizeof(float))),
                 "shrinking");
  Lessons lessons{ValueRows::from_shape({count, columns}), {}};
  const std::uint64_t seed = derive_seed(teacher.spec.training.seed, SeedUse::sample, 0);
  RowMaker maker(real, teacher.preprocessing.features, seed);
  RowList order = all_rows(real.shape(0));
  Random(seed).shuffle(order);
  for (std::size_t i = 0; i < count; ++i) {
    if (i % real_row_period == 0) {
      std::copy_n(&real(order[i / real_row_period % order.size()], 0), columns,
                  &lessons.values(i, 0));
    } else {
      maker.make({&lessons.values(i, 0), columns});
    }
  }

  const Encoder encoder(teacher.preprocessing);
  Runner runner(teacher, job.device);
  const std::size_t width = runner.members().front().outputs();
  lessons.targets = Array::from_shape({count, width});
  for (std::size_t first = 0; first < count; first += block_rows) {
    const Dataset block =
        encoded(lessons.values, first, std::min(block_rows, count - first), encoder);
    const Array outputs = runner.scorer().outputs(block, all_rows(block.rows()));
    std::ranges::copy(outputs, &lessons.targets(first, 0));
    job.progress(0);
  }
  for (std::size_t i = 0; i < count; ++i)
    apply_link(link_of(teacher.spec.training.loss), {&lessons.targets(i, 0), width});
  return lessons;
}

TrainingOptions imitation_options(const ModelData& student, std::size_t epochs, std::size_t rows) {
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
          .batch_size = rows < most_lessons / 4 ? 256U : 512U,
          .seed = student.spec.training.seed};
}

// Trains the student's weights. Returns their loss on the last lessons, which it leaves out.
double teach(ModelData& student, const Lessons& lessons, std::size_t epochs, const ShrinkJob& job,
             const std::function<void(double)>& progress) {
  const std::size_t count = lessons.values.shape(0);
  const auto data =
      std::make_shared<Dataset>(encoded(lessons.values, 0, count, Encoder(student.preprocessing)));
  data->targets = lessons.targets;
  RowList learning = all_rows(count);
  const RowList judging(
      learning.end() - static_cast<std::ptrdiff_t>(std::min(most_judging_rows, count / 10)),
      learning.end());
  learning.resize(count - judging.size());

  const TrainingOptions options = imitation_options(student, epochs, count);
  Members networks = make_members(student.spec, student.preprocessing);
  const auto backend = make_backend(job.device);
  const Rows rows(data, learning);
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
  if (teacher.preprocessing.has_text())
    throw Error(Failure::usage,
                "a model of free text cannot be shrunk, since it cannot be exported",
                "train again with --ignore for each column of text");
}

ModelData shrink(const ModelData& teacher, const ValueRows& rows, const ShrinkJob& job) {
  require_shrinkable(teacher);
  std::vector<ModelData> students = students_for(teacher, job.limit);
  const Lessons lessons = lessons_from(teacher, rows, job);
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
    best = std::min(best, {teach(tried, lessons, trial_epochs, job,
                                 progress_from(i * trial_epochs, trial_epochs)),
                           i});
  }
  ModelData& student = students[best.second];
  teach(student, lessons, final_epochs, job, progress_from(trials * trial_epochs, final_epochs));
  student.spec.training.loss = teacher.spec.training.loss;
  return std::move(student);
}

}  // namespace vnet
