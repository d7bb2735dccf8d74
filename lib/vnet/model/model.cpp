#include "vnet/model/model.hpp"

#include "vnet/model/file/model_file.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

Model::Model(ModelData data) : data_(std::make_shared<const ModelData>(std::move(data))) {}

Model Model::load(const Path& file) {
  return Model(decode_model(read_safetensors(file), file.string()));
}

void Model::save(const Path& file) const { write_file(file, encode_model(*data_)); }

const Tensors& Model::tensors() const { return data_->weights->on_host(); }

const std::vector<std::string>& Model::classes() const {
  return data_->preprocessing.targets.classes;
}

}  // namespace vnet
