#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "vnet/use/export/c_parts.hpp"
#include "vnet/use/export/int8.hpp"

namespace vnet {
namespace {

std::string c_formula(Activation activation) {
  const std::string alpha = CSource::literal(activation.alpha);
  switch (activation.kind) {
    case ActivationKind::relu:
      return "v <= 0 ? 0 : v";
    case ActivationKind::leaky_relu:
      return "v <= 0 ? " + alpha + " * v : v";
    case ActivationKind::tanh:
      return "tanhf(v)";
    case ActivationKind::sigmoid:
      return "1 / (1 + expf(-v))";
    case ActivationKind::silu:
      return "v / (1 + expf(-v))";
    case ActivationKind::elu:
      return "v <= 0 ? " + alpha + " * expm1f(v) : v";
    case ActivationKind::sine:
      return "sinf(" + alpha + " * v)";
    case ActivationKind::softplus:
      return "(v <= 0 ? 0 : v) + log1pf(expf(-fabsf(v)))";
    case ActivationKind::gelu:
      break;
  }
  return "@gelu(v)";
}

// Tables of weights, one after another, in the source's precision.
class CWeights {
 public:
  explicit CWeights(CSource& source) : source_(source) {}

  void append(std::span<const float> values, std::size_t columns) {
    if (values.empty()) return;
    if (source_.precision() != CPrecision::int8) {
      std::ranges::move(c_literals(values), std::back_inserter(items_));
      return;
    }
    const auto [steps, scales] = to_int8(values, columns);
    for (const std::int8_t step : steps) items_.push_back(fmt::format("{:d}", step));
    scales_.insert(scales_.end(), scales.begin(), scales.end());
  }

  // Returns the arguments for the weights and their scales.
  std::string define() {
    const std::string weights = source_.array(
        "@weight", source_.precision() == CPrecision::int8 ? 1 : sizeof(float), items_);
    return weights + ", " + source_.array(scales_);
  }

 private:
  CSource& source_;
  std::vector<std::string> items_;
  std::vector<float> scales_;
};

// The body of one function. Values go back and forth between the buffers `a` and `b`.
class CBody {
 public:
  CBody(CSource& source, std::size_t inputs) : source_(source), width_(inputs), widest_(inputs) {
    line(fmt::format("memcpy(a, x, {} * sizeof(float));", inputs));
  }

  void add_all(const Stages& stages) {
    for (const Stage& stage : stages) {
      std::visit([&](const auto& work) { this->add(work); }, stage.work);
      width_ = stage.outputs;
      widest_ = std::max(widest_, width_);
    }
  }

  std::size_t finish(const std::string& name) {
    line(fmt::format("for (int i = 0; i < {}; ++i) sum[i] += weight * {}[i];", width_, now_));
    source_.add(
        fmt::format("\nstatic inline void {}(const float *x, float weight, float *sum) {{\n  float "
                    "a[{}]{};\n{}}}\n\n",
                    name, widest_, uses_both_ ? fmt::format(", b[{}]", widest_) : "", code_));
    return (uses_both_ ? 2 : 1) * widest_ + kept_;
  }

 private:
  void line(const std::string& code) { code_ += "  " + code + '\n'; }

  void swap_buffers() {
    std::swap(now_, next_);
    uses_both_ = true;
  }

  // Arguments are evaluated in no fixed order, so the arrays are defined from a list.
  std::string arrays(std::initializer_list<const stage::Values*> all) {
    std::vector<std::string> names;
    for (const stage::Values* values : all) names.push_back(source_.array(*values));
    return join(names, ", ");
  }

  void add(const stage::Affine& affine) {
    CWeights weights(source_);
    weights.append(affine.weights, affine.bias.size());
    const std::string weight_arrays = weights.define();
    line(fmt::format("@affine({}, {}, {}, {}, {}, {});", now_, width_, weight_arrays,
                     source_.array(affine.bias), next_, affine.bias.size()));
    swap_buffers();
  }

  void add(const Activation& activation) { line(c_activation(activation, now_, width_)); }

  void add(const stage::Softmax& /*softmax*/) {
    line(fmt::format("@softmax({}, {});", now_, width_));
  }

  void add(const stage::Rescale& rescale) {
    line(fmt::format("@rescale({}, {}, {});", now_, width_,
                     arrays({&rescale.mean, &rescale.scale, &rescale.shift})));
  }

  void add(const stage::LayerNorm& norm) {
    line(fmt::format("@layer_norm({}, {}, {}, {});", now_, width_,
                     arrays({&norm.scale, &norm.shift}), CSource::literal(norm.epsilon)));
  }

  void add(const stage::Embedding& embedding) {
    std::vector<std::string> routes;
    routes.reserve(embedding.routes.size());
    CWeights table(source_);
    for (const Route& route : embedding.routes) {
      routes.push_back(std::to_string(4 * route.entries + static_cast<std::size_t>(route.kind)));
      table.append(embedding.table_of(route), route.kind == Route::Kind::number
                                                  ? embedding.number_width
                                                  : embedding.category_width);
    }
    const std::string route_array = source_.array("@route", 4, routes);
    line(fmt::format("@embed({}, {}, {}, {}, {}, {}, {});", now_, width_, route_array,
                     embedding.number_width, embedding.category_width, table.define(), next_));
    swap_buffers();
  }

  void add(const stage::Trend& trend) {
    for (std::size_t i = 0; i < trend.slopes.size(); ++i)
      line(fmt::format("{}[{}] += x[{}] * {};", now_, i % width_, trend.sources[i / width_],
                       CSource::literal(trend.slopes[i])));
  }

  void add(const stage::Residual& residual) {
    const std::string kept = fmt::format("kept{}", kept_);
    kept_ += width_;
    line(fmt::format("float {}[{}];", kept, width_));
    line(fmt::format("memcpy({0}, {1}, sizeof {0});", kept, now_));
    add_all(residual.branch);
    line(fmt::format("for (int i = 0; i < {}; ++i) {}[i] += {}[i];", width_, now_, kept));
  }

  CSource& source_;
  std::string code_;
  std::string now_ = "a";
  std::string next_ = "b";
  bool uses_both_ = false;
  std::size_t width_;
  std::size_t widest_;
  std::size_t kept_ = 0;
};

}  // namespace

std::size_t add_c_function(CSource& source, const std::string& name, const Stages& stages,
                           std::size_t inputs) {
  CBody body(source, inputs);
  body.add_all(stages);
  return body.finish(name);
}

std::string c_activation(Activation activation, const std::string& buffer, std::size_t count) {
  return fmt::format("for (int i = 0; i < {0}; ++i) {{ const float v = {1}[i]; {1}[i] = {2}; }}",
                     count, buffer, c_formula(activation));
}

}  // namespace vnet
