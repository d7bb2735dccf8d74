// The members of Model that put it to work.

#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {
namespace {

Array predict_source(const ModelData& model, const Source& source, const Device& device) {
  Notes unheard;
  const std::size_t threads = device.usable_threads();
  ScoringReader reader(source, model.preprocessing, model.spec.data, {}, unheard);
  const Table table = reader.read_all(threads, unheard);
  const Dataset inputs = encode_inputs(table, reader.encoder(), threads);
  return xt::cast<float>(Runner(model, device).predict(inputs, all_rows(table.rows)));
}

}  // namespace

Array Model::predict_file(const Path& file, const Device& device) const {
  return predict_source(*data_, {file}, device);
}

Array Model::predict_columns(const DataColumns& columns, const Device& device) const {
  return predict_source(*data_, {.file = {}, .columns = &columns}, device);
}

}  // namespace vnet
