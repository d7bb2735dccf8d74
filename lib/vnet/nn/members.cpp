#include "vnet/nn/members.hpp"

#include <fmt/format.h>

#include "vnet/nn/program.hpp"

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
  return members.size() * parameter_count(members.front());
}

Signal lower_mean(std::span<Sequential> members, std::size_t layers, Program& program,
                  Signal input) {
  if (members.size() == 1) return members.front().lower_first(layers, program, input);
  input.disposable = false;
  const Signal mean = program.new_signal(members.front().outputs(), false);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Matrix output = members[i].lower_first(layers, program, input).values;
    const float factor = i + 1 == members.size() ? 1 / static_cast<float>(members.size()) : 1;
    program.forward(op::Add{output, i == 0 ? Matrix{} : mean.values, mean.values, factor});
  }
  return mean;
}

}  // namespace vnet
