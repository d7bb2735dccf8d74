#include "vnet/model/file/model_file.hpp"

#include <nlohmann/json.hpp>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/model/file/health_json.hpp"
#include "vnet/model/file/preprocessing_json.hpp"
#include "vnet/model/file/profile_json.hpp"
#include "vnet/model/file/provenance_json.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/model/objective/choice.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

ModelData checked_model(const TensorFile& file, Record record) {
  const Json description = unseal(SealedKind::model, file);
  try {
    ModelData model = read_description(description, file, record);
    model.format = description.at("format");
    Members members = outline_members(model.spec, model.preprocessing, file);
    model.weights = std::make_shared<const Weights>(parameters_of(members), file);
    return model;
  } catch (const Json::exception&) {
    throw Error(Failure::file, "its description is incomplete", "train the model anew");
  } catch (const Error& error) {
    if (error.failure() != Failure::usage) throw;
    throw Error(Failure::file, error.what(),
                "a model with a layer of your own opens only in a program that registers it, and "
                "one from a newer vnet needs that version");
  }
}

}  // namespace

Json write_description(const ModelData& model, Tensors& tensors, std::string& appendix) {
  Json description{{"spec", write_spec(model.spec, SpecScope::model)},
                   {"preprocessing", write_preprocessing(model.preprocessing)},
                   {"threshold", model.threshold}};
  if (model.shrunk_for) description["shrunk_for"] = c_precision_names(*model.shrunk_for);
  if (model.provenance) description["provenance"] = write_provenance(*model.provenance, appendix);
  if (!model.preprocessing.profile.empty()) description["profile"] = write_profile(model);
  if (!model.health.empty()) description["health"] = write_health(model.health);
  for (const auto& [name, value] : model.metrics) description["metrics"][name] = value;
  tensors.merge(lookup_tensors(model.preprocessing));
  if (model.intervals) description["spread"] = write_intervals(*model.intervals, tensors);
  return description;
}

ModelData read_description(const Json& description, const TensorFile& file, Record record) {
  ModelData model{.spec = read_spec(Config(description.at("spec")), layer_types()),
                  .preprocessing = read_preprocessing(description.at("preprocessing"), file),
                  .threshold = description.at("threshold").get<double>()};
  model.preprocessing.targets = with_stakes(model.targets(), model.spec);
  model.shrunk_for = c_precision_names.find(description.value("shrunk_for", ""));
  if (record == Record::read && description.contains("provenance"))
    model.provenance = read_provenance(description["provenance"], file.appendix());
  if (description.contains("profile")) read_profile(description["profile"], model);
  if (description.contains("health")) model.health = read_health(description["health"]);
  const Json metrics = description.value("metrics", Json::object());
  for (const auto& [name, value] : metrics.items())
    model.metrics.emplace_back(name, read_score(value));
  if (description.contains("spread"))
    model.intervals = std::make_shared<IntervalModel>(
        read_intervals(description["spread"], file, model.preprocessing));
  return model;
}

std::string encode_model(const ModelData& model) {
  Tensors tensors = model.weights->tensors();
  std::string appendix;
  const Json description = write_description(model, tensors, appendix);
  return seal(SealedKind::model, description, HostTensors(tensors), appendix);
}

ModelData decode_model(const TensorFile& file, const std::string& origin, Record record) {
  try {
    return checked_model(file, record);
  } catch (const Error& error) {
    throw error.within(origin);
  }
}

}  // namespace vnet
