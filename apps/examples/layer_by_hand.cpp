// One layer, forward and backward; then a small network that learns XOR.

#if __has_include(<xtensor/io/xio.hpp>)  // from version 0.26 on
#include <xtensor/io/xio.hpp>
#else
#include <xtensor/xio.hpp>
#endif

#include <iostream>

#include "vnet/vnet.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  const vnet::Array inputs{{0, 0}, {0, 1}, {1, 0}, {1, 1}};

  vnet::DenseLayer dense({.n_inputs = 2, .n_neurons = 3, .seed = 42});
  const vnet::Array outputs = dense.forward(inputs);
  dense.backward(xt::ones_like(outputs));
  std::cout << dense.weights() << dense.biases() << dense.dweights() << dense.dbiases()
            << dense.dinputs() << '\n';

  vnet::Sequential network;
  network.add(vnet::Linear({.out_features = 8})).add(vnet::Tanh());
  network.add(vnet::Linear({.out_features = 2})).add(vnet::Softmax());
  const vnet::Trainer trainer(
      {.optimizer = {.type = vnet::OptimizerKind::adam, .learning_rate = 0.05}, .epochs = 200});
  trainer.fit(network, inputs, {{0}, {1}, {1}, {0}});

  const vnet::Array p = network.predict(inputs);
  std::cout << "xor:";
  for (std::size_t row = 0; row < 4; ++row) std::cout << ' ' << (p(row, 1) > 0.5F);
  std::cout << '\n';
}
