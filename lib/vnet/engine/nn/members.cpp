#include "vnet/engine/nn/members.hpp"

#include <fmt/format.h>

#include "vnet/engine/nn/head.hpp"

namespace vnet {

std::string member_prefix(std::size_t index, std::size_t count) {
  return count == 1 ? "" : fmt::format("m{}.", index);
}

std::vector<NamedParameter> parameters_of(std::span<Sequential> members) {
  std::vector<NamedParameter> named;
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const auto& [name, parameter] : members[i].parameters())
      named.push_back({member_prefix(i, members.size()) + name, parameter});
  }
  return named;
}

std::size_t parameter_count(Members& members) {
  std::size_t count = 0;
  for (Sequential& network : members) count += parameter_count(network);
  return count;
}

Signal lower_mean(std::span<Sequential> members, std::span<const double> weights,
                  const LossOptions& loss, Program& program, Signal input) {
  program.set_inputs(input);
  const auto lower = [&](std::size_t i) {
    return members[i].lower_first(head_of(members[i], loss).layers, program, input);
  };
  if (members.size() == 1) return lower(0);
  std::vector<std::size_t> running;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (weights[i] > 0) running.push_back(i);
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  input.disposable = false;
  const Signal mean = program.new_signal(members.front().outputs(), false);
  for (std::size_t i = 0; i < running.size(); ++i) {
    // The sum so far is kept in units of the next member's weight, so one factor does.
    const double unit = i + 1 == running.size() ? total : weights[running[i + 1]];
    const Signal own = lower(running[i]);
    program.forward(op::Add{own.values, i == 0 ? Matrix{} : mean.values, mean.values,
                            static_cast<float>(weights[running[i]]) / static_cast<float>(unit)});
    program.release(own);
  }
  return mean;
}

}  // namespace vnet
