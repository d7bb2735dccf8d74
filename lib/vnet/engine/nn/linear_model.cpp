#include "vnet/engine/nn/linear_model.hpp"

#include "vnet/engine/nn/affine.hpp"
#include "vnet/engine/nn/embedding.hpp"
#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {

std::optional<LinearModel> LinearModel::of(const Sequential& network) {
  const std::size_t place = network.last_affine().value_or(network.size());
  if (place > 1 || place >= network.size() || network.offset()) return std::nullopt;
  auto* const dense = dynamic_cast<DenseLayer*>(&network[place]);
  auto* const embedding = dynamic_cast<Embedding*>(&network[0]);
  const bool has_link = traits_of(network[network.size() - 1].type()).link != Link::none;
  if (dense == nullptr || (place == 1 && embedding == nullptr) ||
      network.size() != place + (has_link ? 2 : 1))
    return std::nullopt;

  LinearModel model;
  model.weights_ = &dense->weights();
  model.biases_ = &dense->biases();
  for (const auto& [name, table] :
       place == 1 ? embedding->parameters() : std::vector<NamedParameter>()) {
    if (name != "categories" || table->shape().back() != dense->outputs()) return std::nullopt;
    model.categories_ = &table->value;
  }
  for (std::size_t input = 0; input < network.inputs(); ++input) {
    const Route route = place == 1 ? embedding->routes()[input] : Route{.output = input};
    if (route.kind == Route::Kind::copy) {
      model.terms_.push_back({input});
      model.places_.push_back({route.output, 0});
    }
    if (route.kind != Route::Kind::category || model.categories_ == nullptr) continue;
    for (std::size_t category = 0; category < route.entries; ++category) {
      model.terms_.push_back({input, category});
      model.places_.push_back({route.output, route.first_entry + category});
    }
  }
  return model;
}

LinearModel::Coefficients LinearModel::coefficients() const {
  const std::size_t outputs = biases_->size();
  Coefficients all(outputs);
  for (std::size_t output = 0; output < outputs; ++output) {
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      const auto [row, entry] = places_[term];
      double& sum = all[output].emplace_back(terms_[term].category ? 0 : (*weights_)(row, output));
      for (std::size_t i = 0; terms_[term].category && i < outputs; ++i)
        sum += (*categories_)(entry, i) * (*weights_)(row + i, output);
    }
    all[output].push_back(biases_->flat(output));
  }
  return all;
}

// A category's vector holds its coefficients, and the dense layer passes each on to its output.
void LinearModel::assign(const Coefficients& coefficients) const {
  weights_->fill(0);
  for (std::size_t output = 0; output < coefficients.size(); ++output) {
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      const auto [row, entry] = places_[term];
      const auto value = static_cast<float>(coefficients[output][term]);
      if (terms_[term].category) {
        (*categories_)(entry, output) = value;
        (*weights_)(row + output, output) = 1;
      } else {
        (*weights_)(row, output) = value;
      }
    }
    biases_->flat(output) = static_cast<float>(coefficients[output].back());
  }
}

}  // namespace vnet
