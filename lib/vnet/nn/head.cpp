#include "vnet/nn/head.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/nn/review.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

Head head_of(const Sequential& network, const LossOptions& loss) {
  if (!loss.is_cross_entropy()) return {network.size(), Link::none};
  const bool categorical = loss.type == LossKind::categorical_cross_entropy;
  if (categorical && network.outputs() == 1) {
    throw Error(Failure::usage, "CategoricalCrossEntropy needs an output for each class, not one",
                "use BinaryCrossEntropy with one output, or widen the last layer");
  }
  const Link link = categorical ? Link::softmax : Link::sigmoid;

  std::size_t end = network.size();
  while (end > 0 && passes_through(network[end - 1].type())) --end;
  const std::string last = end > 0 ? network[end - 1].type() : "";
  if (last != "Softmax" && last != "Sigmoid") return {network.size(), link};
  const char* const fitting = categorical ? "Softmax" : "Sigmoid";
  if (last != fitting) {
    throw Error(Failure::usage,
                fmt::format("layers[{}] is {}, which does not go with {}", end - 1, last,
                            loss_names(loss.type)),
                fmt::format("end with {}, or use {}", fitting,
                            loss_names(categorical ? LossKind::binary_cross_entropy
                                                   : LossKind::categorical_cross_entropy)));
  }
  return {end - 1, link};
}

}  // namespace vnet
