// Each kind of stage as ONNX nodes.

#include <numbers>

#include "vnet/use/export/graph_parts.hpp"

namespace vnet::onnx_graph {
namespace {

Value table(stage::Values values, std::size_t columns) {
  const Integers shape{static_cast<std::int64_t>(values.size() / columns),
                       static_cast<std::int64_t>(columns)};
  return {std::move(values), shape};
}

Value through(const stage::Affine& affine, const Value& x) {
  return node("Gemm", {x, table(affine.weights, affine.bias.size()), affine.bias});
}

Value through(const Activation& activation, const Value& x) {
  switch (activation.kind) {
    case ActivationKind::relu:
      return node("Relu", {x});
    case ActivationKind::leaky_relu:
      return node("LeakyRelu", {x}, {{"alpha", activation.alpha}});
    case ActivationKind::tanh:
      return node("Tanh", {x});
    case ActivationKind::sigmoid:
      return node("Sigmoid", {x});
    case ActivationKind::silu:
      return x * node("Sigmoid", {x});
    case ActivationKind::elu:
      return node("Elu", {x}, {{"alpha", activation.alpha}});
    case ActivationKind::sine:
      return node("Sin", {x * activation.alpha});
    case ActivationKind::softplus:
      return node("Softplus", {x});
    case ActivationKind::gelu:
      break;
  }
  return x * (node("Erf", {x / std::numbers::sqrt2_v<float>}) + 1.0F) * 0.5F;
}

Value through(const stage::Softmax& /*softmax*/, const Value& x) { return node("Softmax", {x}); }

Value through(const stage::Rescale& rescale, const Value& x) {
  return (x - rescale.mean) * rescale.scale + rescale.shift;
}

Value through(const stage::LayerNorm& norm, const Value& x) {
  // Not LayerNormalization: runtimes take its variance as a difference, which is NaN once both
  // terms overflow.
  const Value centred = x - node("ReduceMean", {x}, {{"axes", Integers{1}}});
  const Value variance = node("ReduceMean", {centred * centred}, {{"axes", Integers{1}}});
  return centred * node("Reciprocal", {node("Sqrt", {variance + norm.epsilon})}) * norm.scale +
         norm.shift;
}

Value through(const stage::Residual& residual, const Value& x) {
  return x + through_stages(residual.branch, x);
}

// The inputs of one kind, to be looked up together.
struct Lookups {
  Integers inputs, first_entries;
  std::vector<float> last_entries;

  Lookups(const stage::Embedding& embedding, Route::Kind kind) {
    for (std::size_t i = 0; i < embedding.routes.size(); ++i) {
      const Route& route = embedding.routes[i];
      if (route.kind != kind) continue;
      inputs.push_back(static_cast<std::int64_t>(i));
      first_entries.push_back(static_cast<std::int64_t>(route.first_entry));
      last_entries.push_back(static_cast<float>(route.entries - 1));
    }
  }

  [[nodiscard]] Value rows(const Value& entries) const {
    return entries.cast(Type::int64) + first_entries;
  }
};

Value times_each_row(const Value& factors, const Value& rows) {
  return node("Unsqueeze", {factors, Integers{2}}) * rows;
}

Value embed_numbers(const stage::Embedding& embedding, const Lookups& numbers, const Value& x) {
  const Value positions = x.columns(numbers.inputs);
  const Value bins = node("Min", {floor(positions), numbers.last_entries});
  const Value rows = numbers.rows(bins);
  const Value sums = node("Gather", {table(embedding.sums(), embedding.number_width), rows});
  const Value steps = node("Gather", {table(embedding.steps, embedding.number_width), rows});
  return node("Flatten", {sums + times_each_row(positions - bins, steps)});
}

Value embed_categories(const stage::Embedding& embedding, const Lookups& categories,
                       const Value& x) {
  const Value levels = x.columns(categories.inputs);
  const Value vectors = node("Gather", {table(embedding.categories, embedding.category_width),
                                        categories.rows(node("Relu", {levels}))});
  const Value is_known = node("Greater", {levels, -1.0F}).cast(Type::float32);
  return node("Flatten", {times_each_row(is_known, vectors)});
}

Value through(const stage::Embedding& embedding, const Value& x) {
  Matrices matrices;
  matrices.add(x, embedding.routes.size());
  std::int64_t next_number = 0;
  std::int64_t next_category = 0;
  if (const Lookups numbers(embedding, Route::Kind::number); !embedding.steps.empty())
    next_number = matrices.add(embed_numbers(embedding, numbers, x),
                               numbers.inputs.size() * embedding.number_width);
  if (const Lookups categories(embedding, Route::Kind::category); !embedding.categories.empty())
    next_category = matrices.add(embed_categories(embedding, categories, x),
                                 categories.inputs.size() * embedding.category_width);
  Integers order;
  std::int64_t input = 0;
  for (const Route& route : embedding.routes) {
    if (route.kind == Route::Kind::copy) order.push_back(input);
    if (route.kind == Route::Kind::number)
      std::generate_n(std::back_inserter(order), embedding.number_width,
                      [&] { return next_number++; });
    if (route.kind == Route::Kind::category)
      std::generate_n(std::back_inserter(order), embedding.category_width,
                      [&] { return next_category++; });
    ++input;
  }
  return matrices.pick(order);
}

Value with_trend(const stage::Trend& trend, const Value& inputs, const Value& x) {
  if (trend.sources.empty()) return x;
  return x + node("MatMul", {inputs.columns({trend.sources.begin(), trend.sources.end()}),
                             table(trend.slopes, trend.slopes.size() / trend.sources.size())});
}

}  // namespace

Value through_stages(const Stages& stages, const Value& input) {
  Value x = input;
  const auto through_any = [&]<class Work>(const Work& work) {
    if constexpr (std::is_same_v<Work, stage::Trend>) {
      return with_trend(work, input, x);
    } else {
      return through(work, x);
    }
  };
  for (const Stage& stage : stages) x = std::visit(through_any, stage.work);
  return x;
}

}  // namespace vnet::onnx_graph
