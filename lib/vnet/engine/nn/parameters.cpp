#include "vnet/engine/nn/parameters.hpp"

#include <utility>

namespace vnet {
namespace {

std::array<std::pair<const char*, Matrix>, 3> saved_parts(const Slot& slot) {
  return {{{"", slot.value}, {".m", slot.first_moment}, {".v", slot.second_moment}}};
}

}  // namespace

Parameters::Parameters(Backend& backend, const std::vector<NamedParameter>& named,
                       std::size_t moments)
    : backend_(&backend) {
  for (const auto& [name, parameter] : named) {
    Slot slot;
    slot.rate_factor = parameter->rate_factor;
    slot.is_sparse = parameter->is_sparse;
    slot.value = allocate(*parameter);
    upload(*parameter, parameter->value, slot.value);
    if (parameter->trainable && moments > 0) slot.first_moment = allocate(*parameter);
    if (parameter->trainable && moments > 1) slot.second_moment = allocate(*parameter);
    index_[parameter] = entries_.size();
    entries_.push_back({name, parameter, slot});
  }
}

Parameters::Parameters(Backend& backend, const std::vector<NamedParameter>& named,
                       const Weights& weights)
    : backend_(&backend), are_fixed_(true) {
  for (const auto& [name, parameter] : named) {
    Slot slot;
    if (!parameter->shared_shape.empty()) slot.value = weights.shared_with(backend, name);
    if (!slot.value) {
      slot.value = allocate(*parameter);
      upload(*parameter, weights.tensor(name), slot.value);
    }
    index_[parameter] = entries_.size();
    entries_.push_back({name, parameter, slot});
  }
}

Matrix Parameters::allocate(const Parameter& parameter) {
  return buffers_.emplace_back(allocate_for(parameter, *backend_)).matrix;
}

std::vector<const Parameter*> Parameters::all() const {
  std::vector<const Parameter*> parameters;
  for (const Entry& entry : entries_) parameters.push_back(entry.parameter);
  return parameters;
}

Slot Parameters::slot(const Parameter& parameter) const {
  return entries_[index_.at(&parameter)].slot;
}

Matrix Parameters::gradient(const Parameter& parameter) {
  Slot& slot = entries_[index_.at(&parameter)].slot;
  if (parameter.trainable && !slot.gradient) slot.gradient = allocate(parameter);
  return slot.gradient;
}

std::vector<Slot> Parameters::slots_with_gradients() const {
  std::vector<Slot> slots;
  for (const Entry& entry : entries_) {
    if (entry.slot.gradient) slots.push_back(entry.slot);
  }
  return slots;
}

Tensor Parameters::read(const Parameter& parameter, Matrix from) const {
  Tensor tensor = Tensor::from_shape(parameter.value.shape());
  backend_->read(from, order_of(parameter), tensor.data());
  return tensor;
}

void Parameters::upload(const Parameter& parameter, const Tensor& values, Matrix to) const {
  backend_->write(values.data(), order_of(parameter), to);
}

void Parameters::download(Parameter& parameter) const {
  backend_->read(slot(parameter).value, order_of(parameter), parameter.value.data());
}

void Parameters::download() {
  for (const Entry& entry : entries_) download(*entry.parameter);
}

void Parameters::download_gradients() {
  for (const auto& [name, parameter, slot] : entries_) {
    if (slot.gradient) parameter->gradient = read(*parameter, slot.gradient);
  }
}

Tensors Parameters::snapshot(Parts parts) const {
  Tensors tensors;
  for (const auto& [name, parameter, slot] : entries_) {
    for (const auto& [suffix, matrix] : saved_parts(slot)) {
      if (matrix) tensors.emplace(name + suffix, read(*parameter, matrix));
      if (parts == Parts::values) break;
    }
  }
  return tensors;
}

void Parameters::restore(const Tensors& tensors) {
  for (const auto& [name, parameter, slot] : entries_) {
    for (const auto& [suffix, matrix] : saved_parts(slot)) {
      const auto found = tensors.find(name + suffix);
      if (matrix && found != tensors.end() && found->second.shape() == parameter->value.shape()) {
        upload(*parameter, found->second, matrix);
      }
    }
  }
}

}  // namespace vnet
