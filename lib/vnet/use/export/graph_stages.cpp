// Each kind of stage as ONNX nodes.

#include <numbers>

#include "vnet/use/export/graph_parts.hpp"

namespace vnet::onnx_graph {
namespace {

std::string table(Graph& graph, stage::Values values, std::size_t columns) {
  const Integers shape{static_cast<std::int64_t>(values.size() / columns),
                       static_cast<std::int64_t>(columns)};
  return graph.constant(std::move(values), shape);
}

std::string add(Graph& graph, const stage::Affine& affine, const std::string& x) {
  return graph.apply(
      "Gemm", {x, table(graph, affine.weights, affine.bias.size()), graph.constant(affine.bias)});
}

std::string add(Graph& graph, const Activation& activation, const std::string& x) {
  switch (activation.kind) {
    case ActivationKind::relu:
      return graph.apply("Relu", {x});
    case ActivationKind::leaky_relu:
      return graph.apply("LeakyRelu", {x}, {{"alpha", activation.alpha}});
    case ActivationKind::tanh:
      return graph.apply("Tanh", {x});
    case ActivationKind::sigmoid:
      return graph.apply("Sigmoid", {x});
    case ActivationKind::silu:
      return graph.apply("Mul", {x, graph.apply("Sigmoid", {x})});
    case ActivationKind::elu:
      return graph.apply("Elu", {x}, {{"alpha", activation.alpha}});
    case ActivationKind::sine:
      return graph.apply("Sin", {graph.apply("Mul", {x, graph.scalar(activation.alpha)})});
    case ActivationKind::gelu:
      break;
  }
  const std::string erf =
      graph.apply("Erf", {graph.apply("Div", {x, graph.scalar(std::numbers::sqrt2_v<float>)})});
  return graph.apply("Mul", {graph.apply("Mul", {x, graph.apply("Add", {erf, graph.scalar(1.0F)})}),
                             graph.scalar(0.5F)});
}

std::string add(Graph& graph, const stage::Softmax& /*softmax*/, const std::string& x) {
  return graph.apply("Softmax", {x});
}

std::string add(Graph& graph, const stage::Rescale& rescale, const std::string& x) {
  const std::string centred = graph.apply("Sub", {x, graph.constant(rescale.mean)});
  return graph.apply("Add", {graph.apply("Mul", {centred, graph.constant(rescale.scale)}),
                             graph.constant(rescale.shift)});
}

std::string add(Graph& graph, const stage::LayerNorm& norm, const std::string& x) {
  // Not LayerNormalization: runtimes take its variance as a difference, which is NaN once both
  // terms overflow.
  const auto mean = [&](const std::string& values) {
    return graph.apply("ReduceMean", {values}, {{"axes", Integers{1}}});
  };
  const std::string centred = graph.apply("Sub", {x, mean(x)});
  const std::string variance = graph.apply(
      "Add", {mean(graph.apply("Mul", {centred, centred})), graph.scalar(norm.epsilon)});
  const std::string factor = graph.apply("Reciprocal", {graph.apply("Sqrt", {variance})});
  return graph.apply(
      "Add",
      {graph.apply("Mul", {graph.apply("Mul", {centred, factor}), graph.constant(norm.scale)}),
       graph.constant(norm.shift)});
}

std::string add(Graph& graph, const stage::Residual& residual, const std::string& x) {
  return graph.apply("Add", {x, add_stages(graph, residual.branch, x)});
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

  [[nodiscard]] std::string rows(Graph& graph, const std::string& entries) const {
    return graph.apply("Add", {graph.cast(entries, Type::int64), graph.constant(first_entries)});
  }
};

std::string times_each_row(Graph& graph, const std::string& factors, const std::string& rows) {
  return graph.apply("Mul",
                     {graph.apply("Unsqueeze", {factors, graph.constant(Integers{2})}), rows});
}

std::string embed_numbers(Graph& graph, const stage::Embedding& embedding, const Lookups& numbers,
                          const std::string& x) {
  const std::string positions = graph.columns(x, numbers.inputs);
  const std::string bins =
      graph.apply("Min", {graph.apply("Floor", {positions}), graph.constant(numbers.last_entries)});
  const std::string rows = numbers.rows(graph, bins);
  const std::string sums =
      graph.apply("Gather", {table(graph, embedding.sums(), embedding.number_width), rows});
  const std::string steps =
      graph.apply("Gather", {table(graph, embedding.steps, embedding.number_width), rows});
  return graph.apply("Add",
                     {sums, times_each_row(graph, graph.apply("Sub", {positions, bins}), steps)});
}

std::string embed_categories(Graph& graph, const stage::Embedding& embedding,
                             const Lookups& categories, const std::string& x) {
  const std::string levels = graph.columns(x, categories.inputs);
  const std::string rows = categories.rows(graph, graph.apply("Relu", {levels}));
  const std::string known =
      graph.cast(graph.apply("Greater", {levels, graph.scalar(-1.0F)}), Type::float32);
  return times_each_row(
      graph, known,
      graph.apply("Gather", {table(graph, embedding.categories, embedding.category_width), rows}));
}

std::string add(Graph& graph, const stage::Embedding& embedding, const std::string& x) {
  Blocks blocks;
  blocks.add(x, embedding.routes.size());
  std::int64_t next_number = 0;
  std::int64_t next_category = 0;
  if (const Lookups numbers(embedding, Route::Kind::number); !embedding.steps.empty()) {
    next_number = blocks.add(graph.apply("Flatten", {embed_numbers(graph, embedding, numbers, x)}),
                             numbers.inputs.size() * embedding.number_width);
  }
  if (const Lookups categories(embedding, Route::Kind::category); !embedding.categories.empty()) {
    next_category =
        blocks.add(graph.apply("Flatten", {embed_categories(graph, embedding, categories, x)}),
                   categories.inputs.size() * embedding.category_width);
  }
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
  return blocks.pick(graph, order);
}

std::string add_trend(Graph& graph, const stage::Trend& trend, const std::string& inputs,
                      const std::string& x) {
  if (trend.sources.empty()) return x;
  const std::string distances = graph.columns(inputs, {trend.sources.begin(), trend.sources.end()});
  return graph.apply(
      "Add",
      {x, graph.apply("MatMul", {distances, table(graph, trend.slopes,
                                                  trend.slopes.size() / trend.sources.size())})});
}

}  // namespace

std::string add_stages(Graph& graph, const Stages& stages, const std::string& input) {
  std::string x = input;
  const auto add_any = [&]<class Work>(const Work& work) {
    if constexpr (std::is_same_v<Work, stage::Trend>) {
      return add_trend(graph, work, input, x);
    } else {
      return add(graph, work, x);
    }
  };
  for (const Stage& stage : stages) x = std::visit(add_any, stage.work);
  return x;
}

}  // namespace vnet::onnx_graph
