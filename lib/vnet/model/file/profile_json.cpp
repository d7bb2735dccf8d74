#include "vnet/model/file/profile_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {
namespace {

void require_fit(bool fits) {
  if (!fits)
    throw Error(Failure::file, "its profile does not fit its columns", "train the model anew");
}

Json write_histograms(std::span<const Histogram> histograms) {
  Json list = Json::array();
  for (const Histogram& histogram : histograms) {
    Json json{
        {"counts", std::vector<std::uint64_t>(histogram.counts.begin(), histogram.counts.end())},
        {"gaps", static_cast<std::uint64_t>(histogram.gaps)}};
    if (!histogram.edges.empty()) json["edges"] = histogram.edges;
    if (histogram.novel > 0) json["novel"] = static_cast<std::uint64_t>(histogram.novel);
    if (!histogram.common.empty()) json["common"] = histogram.common;
    list.push_back(std::move(json));
  }
  return list;
}

Histogram read_histogram(const Json& json, bool has_categories) {
  Histogram histogram =
      has_categories ? Histogram::for_categories(json.value("common", std::vector<std::string>()))
                     : Histogram::with_edges(json.value("edges", std::vector<double>()));
  require_fit(json.at("counts").size() == histogram.counts.size());
  json["counts"].get_to(histogram.counts);
  json.at("gaps").get_to(histogram.gaps);
  histogram.novel = json.value("novel", 0.0);
  require_fit(histogram.is_consistent());
  return histogram;
}

}  // namespace

Json write_profile(const ModelData& model) {
  return {{"columns", write_histograms(model.preprocessing.profile)},
          {"predictions", write_histograms(model.prediction_profile)},
          {"training_predictions", write_histograms(model.training_prediction_profile)},
          {"background", model.preprocessing.background},
          {"naive", model.naive.equal},
          {"weighted_naive", model.naive.weighted},
          {"naive_follows_loss", model.naive.follows_loss}};
}

void read_profile(const Json& json, ModelData& model) {
  const std::vector<Feature>& features = model.preprocessing.features;
  std::vector<Histogram>& columns = model.preprocessing.profile;
  const std::size_t count = json.at("columns").size();
  require_fit(count == features.size() ||
              (count == 1 && std::ranges::none_of(features, &Feature::is_categorical)));
  for (const Json& column : json["columns"])
    columns.push_back(read_histogram(column, features.at(columns.size()).is_categorical()));
  for (const Json& output : json.at("predictions"))
    model.prediction_profile.push_back(read_histogram(output, false));
  for (const Json& output : json.value("training_predictions", Json::array()))
    model.training_prediction_profile.push_back(read_histogram(output, false));
  for (const Json& row : json.at("background")) {
    require_fit(row.size() == features.size());
    std::vector<double>& values = model.preprocessing.background.emplace_back();
    for (const Json& value : row) {
      const Feature& feature = features[values.size()];
      values.push_back(value.is_null() ? missing_value : value.get<double>());
      require_fit(!feature.is_categorical() ||
                  (values.back() >= -1 && values.back() < static_cast<double>(feature.codes())));
    }
  }
  model.naive = {json.at("naive"), json.at("weighted_naive"),
                 json.value("naive_follows_loss", false)};
  const std::size_t width = model.targets().width();
  require_fit(model.prediction_profile.size() <= width &&
              model.training_prediction_profile.size() <= model.prediction_profile.size() &&
              model.naive.equal.size() == width &&
              model.naive.of(Weighing::by_weight).size() == width);
}

}  // namespace vnet
