#pragma once

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/known_rows.hpp"
#include "vnet/fit/prepare/partition.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// What a model and a checkpoint keep of the training file's rows, gathered a block at a time.
class TrainingSummary {
 public:
  /// The preprocessing must outlive it.
  TrainingSummary(const Preprocessing& preprocessing, const Partition& partition);

  void add(const Dataset& data, std::span<const std::size_t> parts);

  [[nodiscard]] Naive naive() const;
  [[nodiscard]] KnownRows trained() const { return {{trained_}, {}, {file_.whole()}}; }
  /// Of each row's values, weight and part. It depends on no encoding.
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  struct Mean {
    double sum = 0, weight = 0;
  };

  struct Variance {
    double count = 0, sum = 0, squares = 0;

    void add(double value) { *this = {count + 1, sum + value, squares + value * value}; }
    [[nodiscard]] double value() const { return (squares - sum * sum / count) / count; }
  };

  const Targets* targets_;
  std::optional<std::size_t> exposure_input_;
  std::optional<Naive> robust_;         // If the loss is not least at a mean, it is least here.
  std::vector<Mean> equal_, weighted_;  // by output
  std::vector<Variance> inputs_;        // Only an autoencoder has these.
  std::shared_ptr<BloomFilter> trained_;
  FileDigester file_;
  std::uint64_t digest_ = 0;
};

}  // namespace vnet
