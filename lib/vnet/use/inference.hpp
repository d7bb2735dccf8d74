#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

/// A model at work on rows as users have them. It owns the encoder, and a runner for each thread
/// that is busy. Any number of threads may share one.
class Inference {
 public:
  /// A runner with room for one row, held while this lives.
  class Lease {
   public:
    explicit Lease(Inference& owner);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    [[nodiscard]] Runner& runner() { return held_.front().runner; }
    [[nodiscard]] Dataset& row() { return held_.front().row; }
    [[nodiscard]] std::span<double> values() { return held_.front().values; }

   private:
    friend Inference;
    struct Workspace {
      Runner runner;
      Dataset row;
      std::vector<double> values;

      Workspace(const ModelData& model, const Device& device);
    };

    Inference* owner_;
    std::list<Workspace> held_;  // splicing lists moves one without allocating
  };

  /// What is wanted beside the predictions.
  struct Extras {
    std::vector<double> band_factors{};         ///< From `conformal_quantiles`.
    std::vector<std::size_t> differentiated{};  ///< From `differentiated_outputs`.
    bool hidden = false;
  };

  struct Answers {
    Predictions predictions;
    std::vector<Interval> intervals{};       ///< Each row has one for each band factor.
    std::vector<Predictions> derivatives{};  ///< For each output, of (rows, columns of numbers).
    Array hidden{};

    [[nodiscard]] std::span<const double> of(std::size_t row) const {
      return {&predictions(row, 0), predictions.shape(1)};
    }
  };

  /// `model` must outlive it.
  explicit Inference(const ModelData& model, const Device& device = {});

  [[nodiscard]] const ModelData& model() const { return *model_; }
  [[nodiscard]] const Encoder& encoder() const { return encoder_; }
  /// How many blocks of rows are worth working on at once. `threads` of 0 stands for the device's.
  [[nodiscard]] std::size_t workers(std::size_t threads = 0) const;

  /// For a typed table.
  [[nodiscard]] Answers answer(const Table& table, const Extras& extras);
  /// The same in bounded memory, however many values each row gets. `take` is told the first row of
  /// each slice.
  void answer_in_slices(const Table& table, const Extras& extras,
                        const std::function<void(std::size_t first, const Answers&)>& take);

  /// Works on a source's blocks side by side, in constant memory. `take` gets the results in order.
  template <class Work, class Take>
  void stream(ScoringReader& reader, const Work& work, const Take& take,
              std::size_t threads = 0) const {
    std::vector<Block> blocks(workers(threads));
    std::vector<std::optional<std::invoke_result_t<Work, Block&>>> results(blocks.size());
    run_in_order(blocks.size(), {[&](std::size_t i) { return reader.take(blocks[i]); },
                                 [&](std::size_t i) { results[i] = work(blocks[i]); },
                                 [&](std::size_t i) { take(results[i].value()); },
                                 [&](std::size_t i) { return blocks[i].is_awaited; }});
  }
  /// Streams the answers for a source that is read as the model's own data was.
  void answer_all(const Source& source, const Extras& extras,
                  const std::function<void(const Answers&)>& take, Notes& notes,
                  std::size_t threads = 0);

 private:
  const ModelData* model_;
  Device device_;
  Encoder encoder_;
  std::mutex mutex_;
  std::list<Lease::Workspace> idle_;
};

}  // namespace vnet
