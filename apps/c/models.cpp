#include "vnet/model/file/model_file.hpp"
#include "vnet/use/predictor.hpp"

#include "boundary.hpp"
#include "handles.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): this is the name that C sees
struct vnet_predictor : vnet::Predictor {
  using Predictor::Predictor;
};

namespace vnet::c {
extern "C" {

vnet_status vnet_model_load(const char* path, vnet_model** model) {
  return create(model, "model", [&] {
    return std::make_unique<vnet_model>(Model::load(path_from_utf8(required(path, "path"))));
  });
}

vnet_status vnet_model_save(const vnet_model* model, const char* path) {
  return guarded(
      [&] { required(model, "model")->model.save(path_from_utf8(required(path, "path"))); });
}

void vnet_model_free(vnet_model* model) { delete model; }

vnet_status vnet_model_decode(const char* bytes, size_t size, vnet_model** model) {
  return create(model, "model", [&] {
    return std::make_unique<vnet_model>(
        Model(decode_model(decode_safetensors({required(bytes, "bytes"), size}))));
  });
}

vnet_status vnet_model_encode(const vnet_model* model, char** bytes, size_t* size) {
  return create(bytes, "bytes", [&] {
    const std::string encoded = encode_model(required(model, "model")->model.data());
    *required(size, "size") = encoded.size();
    auto copy = std::make_unique<char[]>(encoded.size());  // NOLINT(*-avoid-c-arrays): C frees it
    std::ranges::copy(encoded, copy.get());
    return copy;
  });
}

void vnet_bytes_free(char* bytes) { delete[] bytes; }

vnet_status vnet_predictor_create(const vnet_model* model, size_t callers,
                                  vnet_predictor** predictor) {
  return create(predictor, "predictor", [&] {
    return std::make_unique<vnet_predictor>(required(model, "model")->model, callers);
  });
}

void vnet_predictor_free(vnet_predictor* predictor) { delete predictor; }

vnet_status vnet_predictor_code(const vnet_predictor* predictor, const char* column,
                                const char* cell, double* number) {
  return guarded([&] {
    *required(number, "number") =
        required(predictor, "predictor")->code(required(column, "column"), required(cell, "cell"));
  });
}

vnet_status vnet_predictor_predict(const vnet_predictor* predictor, const double* features,
                                   size_t feature_count, double* outputs, size_t output_count,
                                   const char** label) {
  return guarded([&] {
    // The label views a whole std::string of the model's, so a NUL ends it.
    const std::string_view decided = required(predictor, "predictor")
                                         ->predict(span_of(features, feature_count, "features"),
                                                   span_of(outputs, output_count, "outputs"));
    if (label != nullptr) *label = decided.data();  // NOLINT(*-suspicious-stringview-data-usage)
  });
}

}  // extern "C"
}  // namespace vnet::c
