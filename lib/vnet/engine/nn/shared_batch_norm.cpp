#include "vnet/engine/nn/shared_batch_norm.hpp"

namespace vnet {
namespace {

// A (1, n) matrix of the back end, as the host sees it.
std::vector<float> read_vector(const Program& program, Matrix vector) {
  std::vector<float> values(vector.columns);
  program.parameters().backend().read(vector, HostOrder::same, values.data());
  return values;
}

void write_vector(const Program& program, const std::vector<float>& values, Matrix vector) {
  program.parameters().backend().write(values.data(), HostOrder::same, vector);
}

// For each feature, the mean of `term(value, feature)` over the whole batch.
template <class Term>
std::vector<double> batch_means(const Program& program, const Array& share, const Term& term) {
  std::vector<double> sums(share.shape(1));
  for (std::size_t i = 0; i < share.size(); i += sums.size()) {
    for (std::size_t f = 0; f < sums.size(); ++f) sums[f] += term(share.data()[i + f], f);
  }
  program.ranks().sum(sums);
  for (double& sum : sums) sum /= static_cast<double>(program.batch());
  return sums;
}

}  // namespace

op::BatchNorm measure_across_ranks(Program& program, op::BatchNorm forward) {
  const op::BatchNorm running = forward;
  const std::size_t features = forward.running_mean.columns;
  forward.training = false;
  forward.running_mean = program.new_matrix(1, features);
  forward.running_variance = program.new_matrix(1, features);

  program.forward([&program, running, forward](std::size_t samples) {
    std::vector<float> mean = read_vector(program, running.running_mean);
    std::vector<float> variance = read_vector(program, running.running_variance);
    if (const auto n = static_cast<double>(program.batch()); n > 1) {
      const Array x = program.read(running.normalize.input, samples);
      const auto centre = batch_means(program, x, [](double value, std::size_t) { return value; });
      const auto batch_variance = batch_means(program, x, [&](double value, std::size_t f) {
        return (value - centre[f]) * (value - centre[f]);
      });
      for (std::size_t f = 0; f < mean.size(); ++f) {
        mean[f] += running.momentum * static_cast<float>(centre[f] - mean[f]);
        variance[f] +=
            running.momentum * static_cast<float>(batch_variance[f] * n / (n - 1) - variance[f]);
      }
      write_vector(program, std::exchange(mean, {centre.begin(), centre.end()}),
                   running.running_mean);
      write_vector(program, std::exchange(variance, {batch_variance.begin(), batch_variance.end()}),
                   running.running_variance);
    }
    write_vector(program, mean, forward.running_mean);
    write_vector(program, variance, forward.running_variance);
  });
  return forward;
}

// The correction is -scale / deviation * (mean(g) + standard * mean(g * standard)): the same
// normalisation again, with another scale and shift. The two sums are the parameters' gradients.
void correct_across_ranks(Program& program, const op::BatchNormGradient& backward) {
  const std::size_t features = backward.gradient.rows;
  op::BatchNorm correction = backward.forward;
  correction.normalize.output = program.new_batch(features);
  correction.normalize.scale = program.new_matrix(1, features);
  correction.normalize.shift = program.new_matrix(1, features);

  program.backward(op::Add{backward.gradient, correction.normalize.output, backward.gradient});
  program.backward(correction);
  program.backward([&program, backward, correction](std::size_t) {
    const std::vector<float> scale = read_vector(program, backward.forward.normalize.scale);
    const std::vector<float> inverse_deviation =
        read_vector(program, backward.forward.normalize.inverse_deviation);
    const double share = program.batch() > 1 ? 1 / static_cast<double>(program.batch()) : 0;
    for (const auto& [gradient, factors] :
         {std::pair(backward.scale_gradient, correction.normalize.scale),
          std::pair(backward.shift_gradient, correction.normalize.shift)}) {
      std::vector<float> values = read_vector(program, gradient);
      std::vector<double> sums(values.begin(), values.end());
      program.ranks().sum(sums);
      for (std::size_t f = 0; f < values.size(); ++f)
        values[f] = static_cast<float>(-sums[f] * share * scale[f] * inverse_deviation[f]);
      write_vector(program, values, factors);
    }
  });
}

}  // namespace vnet
