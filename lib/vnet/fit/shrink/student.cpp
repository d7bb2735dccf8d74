#include "vnet/fit/shrink/student.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "vnet/core/text.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/use/export/c_export.hpp"

namespace vnet {
namespace {

struct StudentShape {
  std::size_t bins;
  std::size_t number_width;
  std::size_t category_width;
  std::size_t blocks;  // So many residual blocks follow the first layer.
};

constexpr std::array<StudentShape, 4> shapes{
    {{128, 4, 8, 3}, {64, 2, 4, 2}, {16, 1, 3, 2}, {0, 0, 4, 2}}};
// This shape serves a limit that leaves none of the others a useful width.
constexpr StudentShape smallest_shape{0, 0, 1, 0};
constexpr std::size_t least_useful_width = 12;
constexpr std::size_t least_width = 2;
constexpr std::size_t most_width = 256;

// Chooses a student's bin edges evenly from the teacher's, and keeps both ends.
std::vector<double> fewer_edges(const std::vector<double>& edges, std::size_t bins) {
  if (bins == 0) return {};
  if (edges.size() <= bins + 1) return edges;
  std::vector<double> kept(bins + 1);
  for (std::size_t i = 0; i <= bins; ++i) kept[i] = edges[i * (edges.size() - 1) / bins];
  return kept;
}

// From so many levels on, a vector takes fewer weights than an input for each.
std::size_t fewest_embedded_levels(const StudentShape& shape) { return shape.category_width + 2; }

Preprocessing preprocessing_for(Preprocessing preprocessing, const StudentShape& shape) {
  preprocessing.remove_target_encodings();
  for (Feature& feature : preprocessing.features) {
    std::erase_if(feature.blocks, holds<block::Unsquashed>);
    feature.set_bin_edges(fewer_edges(feature.bin_edges(), shape.bins));
    feature.set_embedded(feature.levels() >= fewest_embedded_levels(shape));
  }
  return preprocessing;
}

std::size_t exported_bytes(const ModelData& model, CPrecision precision) {
  return c_header_of(model, "model", precision).parameter_bytes;
}

class StudentMaker {
 public:
  explicit StudentMaker(const ModelData& teacher) : teacher_(teacher) {
    const Members members = outline_members(teacher.spec, teacher.preprocessing, *teacher.weights);
    const Sequential& first = members.front();
    end_ = {.link = traits_of(first[first.size() - 1].type()).link, .width = first.outputs()};
  }

  [[nodiscard]] ModelData make(const StudentShape& shape, std::size_t width) const {
    ModelData model = teacher_;
    model.format = current_format;
    model.preprocessing = preprocessing_for(teacher_.preprocessing, shape);
    model.intervals.reset();
    model.health.clear();
    model.metrics.clear();
    if (model.provenance) {
      model.provenance->rule.folds.clear();
      model.provenance->rule.keeps_folds = false;
    }
    Spec& spec = model.spec;
    spec.layers = read_spec(Config(Json{{"layers", layers_for(model.preprocessing, shape, width)}}),
                            layer_types())
                      .layers;
    spec.members.clear();
    spec.ensemble = 1;
    spec.calibrate = false;
    spec.data.statistics = {};
    spec.data.unsquashed.reset();
    spec.training = {.loss = spec.training.loss, .seed = spec.training.seed};
    spec.training.loss.label_smoothing = 0;
    Members networks = make_members(spec, model.preprocessing);
    model.weights = weights_of(networks);
    return model;
  }

  // Returns the largest width that fits the limit, or 0 if not even `least` does.
  [[nodiscard]] std::size_t widest(const StudentShape& shape, const SizeLimit& limit,
                                   std::size_t least) const {
    const auto fits = [&](std::size_t width) {
      // A weight takes at least a byte, and the first and last layers have a weight for each
      // column.
      const std::size_t ends = teacher_.preprocessing.features.size() + end_.width.value_or(0);
      return width * ends <= limit.bytes &&
             exported_bytes(make(shape, width), limit.precision) <= limit.bytes;
    };
    if (!fits(least)) return 0;
    std::size_t width = least;
    for (std::size_t step = most_width / 2; step > 0; step /= 2) {
      if (width + step <= most_width && fits(width + step)) width += step;
    }
    return width;
  }

 private:
  [[nodiscard]] Json layers_for(const Preprocessing& preprocessing, const StudentShape& shape,
                                std::size_t width) const {
    const std::vector<Feature>& features = preprocessing.features;
    const bool is_monotone = !teacher_.spec.data.monotone.empty();
    const Json block{dense_layer(width, "he"), is_monotone ? "ELU" : "GELU"};
    Json layers = block;
    if (!preprocessing.takes_images)
      layers.insert(layers.begin(), Json{{"type", "Embedding"},
                                         {"number_width", shape.number_width},
                                         {"bins", std::max<std::size_t>(shape.bins, 2)},
                                         {"category_width", shape.category_width},
                                         {"min_categories", fewest_embedded_levels(shape)}});
    layers.insert(layers.end(), shape.blocks, {{"type", "Residual"}, {"layers", block}});
    add_output_layers(layers, end_);
    if (std::ranges::any_of(features, &Feature::has_trend)) layers.push_back("Trend");
    return layers;
  }

  const ModelData& teacher_;
  NetworkEnd end_;
};

}  // namespace

std::vector<ModelData> students_for(const ModelData& teacher, const SizeLimit& limit) {
  const StudentMaker maker(teacher);
  std::vector<ModelData> students;
  for (const StudentShape& shape : shapes) {
    const std::size_t width = maker.widest(shape, limit, least_useful_width);
    if (width == 0) continue;
    ModelData student = maker.make(shape, width);
    // Without bins and categories, shapes differ only in their depth.
    const auto is_same = [&](const ModelData& other) {
      return other.weights->shapes() == student.weights->shapes();
    };
    if (std::ranges::none_of(students, is_same)) students.push_back(std::move(student));
  }
  if (!students.empty()) return students;
  if (const std::size_t width = maker.widest(smallest_shape, limit, least_width); width > 0)
    return {maker.make(smallest_shape, width)};
  const std::size_t smallest =
      exported_bytes(maker.make(smallest_shape, least_width), limit.precision);
  throw Error(
      Failure::usage,
      fmt::format("no network for these columns fits into {}", counted(limit.bytes, "byte")),
      fmt::format("the smallest size that can be met is {}", smallest));
}

}  // namespace vnet
