// The members of Model that put it to work.

#include "vnet/model/model.hpp"
#include "vnet/use/inference.hpp"

namespace vnet {
namespace {

Array predict_source(const ModelData& model, const Source& source, const Device& device) {
  Notes unheard;
  std::vector<float> values;
  const auto take = [&](const Inference::Answers& answers) {
    for (const double value : answers.predictions.storage())
      values.push_back(static_cast<float>(value));
  };
  Inference(model, device).answer_all(source, {}, take, unheard);
  Array predictions =
      Array::from_shape({values.size() / model.targets().width(), model.targets().width()});
  std::ranges::copy(values, predictions.data());
  return predictions;
}

}  // namespace

Array Model::predict_file(const Path& file, const Device& device) const {
  return predict_source(*data_, {file}, device);
}

Array Model::predict_columns(const DataColumns& columns, const Device& device) const {
  return predict_source(*data_, {.file = {}, .columns = &columns}, device);
}

}  // namespace vnet
