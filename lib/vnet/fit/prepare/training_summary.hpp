#pragma once

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/known_rows.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// What a model and a checkpoint keep of the training file's rows, gathered a block at a time.
class TrainingSummary {
 public:
  /// The targets must outlive it.
  TrainingSummary(const Targets& targets, std::size_t training_rows)
      : targets_(&targets),
        equal_(targets.width()),
        weighted_(targets.width()),
        trained_(std::make_shared<BloomFilter>(training_rows)) {}

  void add(const Dataset& data, std::span<const std::size_t> parts);

  [[nodiscard]] Naive naive() const;
  [[nodiscard]] KnownRows trained() const { return {{trained_}, {}, {file_.whole()}}; }
  /// Of each row's values, weight and part. It depends on no encoding.
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  struct Mean {
    double sum = 0, weight = 0;
  };

  const Targets* targets_;
  std::vector<Mean> equal_, weighted_;  // by output
  std::shared_ptr<BloomFilter> trained_;
  FileDigester file_;
  std::uint64_t digest_ = 0;
};

}  // namespace vnet
