#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vnet/core/samples.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/nn/members.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

/// A network with its loss, compiled for batches of one shape. Training and scoring both run one.
class Pass {
 public:
  /// `example` shows which parts a batch has: without targets there is no loss. Only a lone
  /// member can be trained, and several need their `weights`.
  Pass(std::span<Sequential> members, Parameters& parameters, const LossOptions& loss,
       const Program::Options& options, const Samples& example,
       std::span<const double> weights = {});

  [[nodiscard]] std::size_t capacity() const { return program_.capacity(); }
  [[nodiscard]] Link link() const { return head_.link; }

  /// For data that many runs will read, and that stays unchanged while this pass lives.
  void make_resident(const Samples& data);

  /// Gathers `rows` and runs forward, the loss and, in training, backward and the update.
  void run(const Samples& data, std::span<const std::uint32_t> rows,
           std::span<const std::uint32_t> upcoming, const Step& step);

  /// The outputs of the last run, before the link, as (samples, outputs).
  void read_outputs(std::size_t samples, float* to) const {
    program_.parameters().backend().read(outputs_.first_columns(samples), HostOrder::transposed,
                                         to);
  }

  void read_losses(std::size_t samples, float* to) const {
    program_.parameters().backend().read(losses_.first_columns(samples), HostOrder::transposed, to);
  }

 private:
  /// For the inputs, the targets and the weights. Those that it does not use have no output.
  [[nodiscard]] std::array<op::Gather, 3> gathers_from(const Samples& data) const;

  Program program_;
  Head head_;
  Matrix inputs_, outputs_, targets_, weights_, losses_;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace vnet
