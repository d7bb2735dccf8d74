#include "vnet/model/model.hpp"

#include <utility>

#include "vnet/features/scoring_reader.hpp"
#include "vnet/predict/runner.hpp"

namespace vnet {

Model::Model(ModelData data) : data_(std::make_shared<const ModelData>(std::move(data))) {}

Model Model::load(const Path& file) {
  return Model(decode_model(read_safetensors(file), file.string()));
}

void Model::save(const Path& file) const { write_file(file, encode_model(*data_)); }

const Tensors& Model::tensors() const { return data_->tensors; }

const std::vector<std::string>& Model::classes() const {
  return data_->preprocessing.targets.classes;
}

Array Model::predict_file(const Path& file, const Device& device) const {
  Notes unheard;
  const std::size_t threads = device.usable_threads();
  ScoringReader reader({file}, data_->preprocessing, data_->spec.data, {}, unheard);
  const Table table = reader.read_all(threads, unheard);
  const Dataset inputs = encode_inputs(table, data_->preprocessing, reader.encoder(), threads);
  return xt::cast<float>(Runner(*data_, device).score(inputs, all_rows(table.rows)).predictions);
}

}  // namespace vnet
