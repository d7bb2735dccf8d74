#include "vnet/engine/nn/weights.hpp"

namespace vnet {

HostOrder order_of(const Parameter& parameter) {
  return parameter.transposed ? HostOrder::transposed : HostOrder::same;
}

Buffer allocate_for(const Parameter& parameter, Backend& backend) {
  const TensorShape shape = parameter.shape();
  std::size_t rows = shape.size() > 1 ? shape.front() : 1;
  std::size_t columns = size_of(shape) / rows;
  if (parameter.transposed) std::swap(rows, columns);
  return backend.allocate(rows, columns);
}

Weights::Weights(const std::vector<NamedParameter>& parameters, const TensorSource& source)
    : backend_(make_backend({.threads = 1})) {
  for (const NamedParameter& named : parameters) {
    const Entry entry{allocate_for(*named.parameter, *backend_), order_of(*named.parameter)};
    backend_->write_fetched(std::bind_front(&TensorSource::read, &source, named.name), entry.order,
                            entry.buffer.matrix);
    entries_.emplace(named.name, entry);
    shapes_.emplace(named.name, named.parameter->shape());
  }
}

void Weights::read(const std::string& name, std::size_t first, std::span<float> into) const {
  const auto& [buffer, order] = entries_.at(name);
  const std::size_t size = size_of(shapes_.at(name));
  if (into.size() == size) return backend_->read(buffer.matrix, order, into.data());
  std::vector<float> all(size);
  backend_->read(buffer.matrix, order, all.data());
  std::copy_n(&all[first], into.size(), into.data());
}

Matrix Weights::shared_with(const Backend& backend, const std::string& name) const {
  const Backend& own = *backend_;
  return typeid(backend) == typeid(own) ? entries_.at(name).buffer.matrix : Matrix{};
}

const Tensors& Weights::on_host() const {
  const std::scoped_lock lock(copying_);
  if (on_host_.empty() && !entries_.empty()) on_host_ = tensors();
  return on_host_;
}

}  // namespace vnet
