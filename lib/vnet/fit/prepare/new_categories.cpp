#include "vnet/fit/prepare/new_categories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/tensor_source.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/fit_features.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/members.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/layer_spec.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// Maps each place in a new tensor to its place in the old one, if it has one.
using Origins = std::vector<std::optional<std::size_t>>;

void append_origins(Origins& origins, std::size_t& next, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) origins.emplace_back(next++);
}

Tensor widened(const Tensor& old, std::size_t axis, const Origins& origins, float fresh) {
  TensorShape shape(old.shape().begin(), old.shape().end());
  const std::size_t before = std::exchange(shape[axis], origins.size());
  const std::size_t inner =
      size_of({shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()});
  Tensor wide = Tensor::from_shape(shape);
  for (std::size_t i = 0; i < wide.size(); ++i) {
    const std::optional<std::size_t> origin = origins[i / inner % origins.size()];
    wide.flat(i) =
        origin ? old.flat((i / inner / origins.size() * before + *origin) * inner + i % inner)
               : fresh;
  }
  return wide;
}

std::vector<std::string> common_new_categories(const Feature& feature, const Column& column,
                                               const RowList& rows, bool case_sensitive) {
  constexpr std::size_t fewest_rows = 5;
  if (!feature.is_categorical()) return {};
  std::vector<Category> categories = count_categories(column, rows, case_sensitive);
  const CategoryIndex known = index_of_codes(feature, case_sensitive);
  std::erase_if(categories, [&](const Category& category) {
    return category.rows < fewest_rows || known.of(category.spelling) >= 0;
  });
  std::ranges::stable_sort(categories, std::greater{}, &Category::rows);
  categories.resize(std::min(categories.size(),
                             feature.is_embedded() ? most_embedded_categories : most_categories));
  std::vector<std::string> spellings;
  for (const Category& category : categories) spellings.push_back(category.spelling);
  return spellings;
}

// Where the first affine layer's inputs, and the rows of an embedding's table of categories, come
// from.
struct Growth {
  Origins inputs, entries;
};

Growth growth_between(const Preprocessing& before, const Preprocessing& after,
                      const LayerSpec& first) {
  const bool embeds = traits_of(first.type).embeds_columns;
  Growth growth;
  std::size_t input = 0;
  std::size_t entry = 0;
  const bool drops_target_encodings = embeds && !first.flag_or("statistics", true);
  for (const InputLayout layout(before); const PlacedBlock& placed : layout.blocks()) {
    // These never reach the first affine layer, or only in place of the input before them.
    if (placed.is<block::LogExposure, block::Trend>() ||
        (embeds && placed.is<block::Unsquashed>()) ||
        (drops_target_encodings && placed.is<block::TargetEncoding>()))
      continue;
    if (const auto* const past = placed.as<block::Past>()) {
      append_origins(growth.inputs, input,
                     placed.width - past->panel->targets.size() * TargetPast::frame_inputs);
      continue;
    }
    const bool is_embedded = placed.embedded_levels() > 0;
    if (is_embedded) append_origins(growth.inputs, input, first.whole("category_width"));
    Origins& origins = is_embedded ? growth.entries : growth.inputs;
    std::size_t& next = is_embedded ? entry : input;
    if (placed.is<block::OneHot, block::Lookup>()) {
      const Feature& old = before.features[placed.feature];
      append_origins(origins, next, old.categories.size());
      origins.resize(origins.size() + after.features[placed.feature].levels() - old.levels());
      append_origins(origins, next, old.rare.empty() ? 0 : 1);
    } else if (embeds && placed.is<block::Bins>()) {
      append_origins(origins, next, first.whole("number_width"));
    } else {
      append_origins(origins, next, is_embedded ? placed.embedded_levels() : placed.width);
    }
  }
  return growth;
}

bool has_room_to_grow(const Spec& spec) {
  return std::ranges::all_of(members_of(spec), [](const MemberSettings& member) {
    const std::optional<std::size_t> affine = first_mixing_layer(member.layers);
    return affine && !member.layers[*affine].has(traits_of(member.layers[*affine].type).fan_in_key);
  });
}

Tensors grown_tensors(const ModelData& model, const Preprocessing& grown) {
  Tensors tensors = model.weights->tensors();
  Members members = outline_members(model.spec, model.preprocessing, *model.weights);
  const std::vector<MemberSettings> settings = members_of(model.spec);
  for (std::size_t member = 0; member < members.size(); ++member) {
    const std::span layers = settings[member].layers;
    const Growth growth = growth_between(model.preprocessing, grown, layers.front());
    const std::size_t affine = first_mixing_layer(layers).value_or(0);
    for (std::size_t layer = 0; layer <= affine; ++layer) {
      const bool embeds = traits_of(layers[layer].type).embeds_columns;
      for (const auto& [name, parameter] : members[member][layer].parameters()) {
        Tensor& tensor =
            tensors.at(fmt::format("{}{}.{}", member_prefix(member, members.size()), layer, name));
        if (embeds) {
          if (name == "categories") tensor = widened(tensor, 0, growth.entries, 0);
        } else if (layer < affine) {
          tensor =
              widened(tensor, 0, growth.inputs, name == "weight" || name == "running_var" ? 1 : 0);
        } else if (name.starts_with("weight")) {
          tensor = widened(tensor, parameter->transposed ? 1 : 0, growth.inputs, 0);
        }
      }
    }
  }
  return tensors;
}

}  // namespace

ModelData with_new_categories(const ModelData& model, const Table& table, const RowList& rows,
                              Notes& notes) {
  if (!has_room_to_grow(model.spec)) return model;
  ModelData grown = model;
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  bool has_grown = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Feature& feature = grown.preprocessing.features[i];
    const std::vector<std::string> added =
        common_new_categories(feature, *columns[i], rows, model.preprocessing.case_sensitive);
    // A new category would shift the codes of the rare ones.
    if (added.empty() || (!model.preprocessing.joint_blocks.empty() && !feature.rare.empty()))
      continue;
    feature.categories.insert(feature.categories.end(), added.begin(), added.end());
    feature.set_embedded(feature.is_embedded());
    notes.notice({Topic::parent, feature.name},
                 fmt::format("column {} gains categories that the model of init_from lacks: {}",
                             quote(feature.name), quote_list(added, 6)));
    has_grown = true;
  }
  if (!has_grown) return model;
  const Tensors tensors = grown_tensors(model, grown.preprocessing);
  Members members = load_members(grown.spec, grown.preprocessing, tensors, grown.spec.ensemble);
  grown.weights = weights_of(members);
  return grown;
}

}  // namespace vnet
