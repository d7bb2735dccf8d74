// The reference back end: each operation as its formula, in xtensor. Matrices are dense and
// row-major; a batch takes the first (features x samples) floats of its buffer.

#include <xtensor-blas/xblas.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "vnet/core/array.hpp"
#include "vnet/engine/compute/blas/entry.hpp"
#include "vnet/engine/compute/dropout_mask.hpp"
#include "vnet/engine/compute/scalar_formulas.hpp"

extern "C" void openblas_set_num_threads(int threads);

namespace vnet::blas {
namespace {

using scalar::with_formula;

using Dense = xt::xtensor<float, 2>;

Dense load(const float* data, std::size_t rows, std::size_t columns) {
  Dense values = Dense::from_shape({rows, columns});
  std::copy_n(data, values.size(), values.data());
  return values;
}

Dense load(Matrix matrix) { return load(matrix.data, matrix.rows, matrix.columns); }

/// A vector with one value per feature, shaped to broadcast over a batch.
Dense load_column(Matrix vector) { return load(vector.data, vector.columns, 1); }

void store(const Dense& values, Matrix matrix) {
  if (matrix) std::copy_n(values.data(), values.size(), matrix.data);
}

enum class Transpose : char { no = 0, yes = 1 };

Dense product(const Dense& a, Transpose turn_a, const Dense& b, Transpose turn_b) {
  Dense result = xt::zeros<float>(
      {a.shape(turn_a == Transpose::yes ? 1 : 0), b.shape(turn_b == Transpose::yes ? 0 : 1)});
  xt::blas::gemm(a, b, result, static_cast<char>(turn_a), static_cast<char>(turn_b));
  return result;
}

enum class Over : std::uint8_t { features = 0, samples = 1 };

Dense sum_over(const Dense& values, Over axis) {
  return xt::sum<double>(values, {static_cast<std::size_t>(axis)}, xt::keep_dims);
}

Dense mean_over(const Dense& values, Over axis) {
  return sum_over(values, axis) / static_cast<float>(values.shape(static_cast<std::size_t>(axis)));
}

Dense log_softmax(const Dense& logits) {
  const Dense largest = xt::amax(logits, {0}, xt::keep_dims);
  const Dense shifted = logits - largest;
  return shifted - xt::log(sum_over(xt::exp(shifted), Over::features));
}

/// Each output's share of its sample's loss, and the derivative of that.
std::pair<Dense, Dense> loss_terms(const LossOptions& loss, const Dense& outputs, Dense targets) {
  const bool categorical = loss.type == LossKind::categorical_cross_entropy;
  const auto count = static_cast<float>(outputs.shape(0));
  const auto smoothing = static_cast<float>(loss.label_smoothing);
  targets = targets * (1 - smoothing) + smoothing / (categorical ? count : 2);
  const Dense y = categorical ? log_softmax(outputs) : outputs;
  Dense losses = xt::empty_like(y);
  Dense slopes = xt::empty_like(y);
  scalar::with_loss(loss, [&](auto term_of) {
    for (std::size_t i = 0; i < y.size(); ++i) {
      const scalar::LossTerm term = std::isnan(targets.flat(i))
                                        ? scalar::LossTerm{0, 0}
                                        : term_of(i / y.shape(1), y.flat(i), targets.flat(i));
      losses.flat(i) = term.loss;
      slopes.flat(i) = term.slope;
    }
  });
  const float divisor = categorical ? 1 : count;
  return {losses / divisor, slopes / divisor};
}

/// How much each entry of a route counts for each sample: (entries, samples).
Dense basis_of(const Route& route, const Dense& positions) {
  Dense basis = Dense::from_shape({route.entries, positions.size()});
  for (std::size_t entry = 0; entry < route.entries; ++entry) {
    for (std::size_t sample = 0; sample < positions.size(); ++sample) {
      const float past = positions(0, sample) - static_cast<float>(entry);
      basis(entry, sample) =
          route.kind == Route::Kind::category
              ? static_cast<float>(past == 0)
              : std::clamp(past, 0.0F, 1.0F) - static_cast<float>(entry < route.anchor);
    }
  }
  return basis;
}

Matrix rows_of(Matrix matrix, std::size_t first, std::size_t count) {
  return {matrix.data + first * matrix.columns, count, matrix.columns, matrix.columns};
}

class BlasBackend final : public Backend {
 public:
  explicit BlasBackend(std::size_t threads) : threads_(threads) {
    openblas_set_num_threads(static_cast<int>(threads));
  }

  [[nodiscard]] std::string simd() const override { return "openblas"; }
  [[nodiscard]] std::size_t threads() const override { return threads_; }

  Buffer allocate(std::size_t rows, std::size_t columns) override {
    const auto values = std::make_shared<Dense>(xt::zeros<float>({rows, columns}));
    return {values, {values->data(), rows, columns, columns}};
  }

  void write(const float* host, HostOrder order, Matrix matrix) override {
    store(order == HostOrder::same ? load(host, matrix.rows, matrix.columns)
                                   : Dense(xt::transpose(load(host, matrix.columns, matrix.rows))),
          matrix);
  }

  void read(Matrix matrix, HostOrder order, float* host) override {
    const Dense values = order == HostOrder::same ? load(matrix) : xt::transpose(load(matrix));
    std::copy_n(values.data(), values.size(), host);
  }

  std::span<float> lend(Matrix matrix) override {
    return {matrix.data, matrix.rows * matrix.columns};
  }

  void begin(const Step& step) override { step_ = step; }

  void run(std::span<const Operation> operations) override {
    for (const Operation& operation : operations) {
      std::visit([this](const auto& op) { this->apply(op); }, operation);
    }
  }

  LossTally take_loss() override { return std::exchange(tally_, {}); }

 private:
  [[nodiscard]] Dense batch(Matrix matrix) const {
    return load(matrix.first_columns(step_.samples));
  }

  static void apply(const op::Gather& op) {
    const RowSource& source = op.source;
    Dense values = Dense::from_shape({op.output.rows, op.rows.size()});
    for (std::size_t sample = 0; sample < op.rows.size(); ++sample) {
      for (std::size_t feature = 0; feature < op.output.rows; ++feature) {
        const std::size_t at = op.rows[sample] * op.output.rows + feature;
        values(feature, sample) = source.bytes != nullptr
                                      ? static_cast<float>(source.bytes[at]) / source.divisor
                                      : source.floats[at];
      }
    }
    store(values, op.output);
  }

  void apply(const op::Activate& op) const {
    Dense values = batch(op.input);
    with_formula(op.activation, [&](auto value, auto) {
      std::ranges::transform(values.storage(), values.data(), value);
    });
    store(values, op.output);
  }

  void apply(const op::ActivateGradient& op) const {
    const Dense saved = batch(op.saved);
    Dense gradient = batch(op.gradient);
    with_formula(op.activation, [&](auto, auto chain) {
      std::ranges::transform(saved.storage(), gradient.storage(), gradient.data(), chain);
    });
    store(gradient, op.gradient);
  }

  void apply(const op::Affine& op) const {
    Dense output = product(load(op.weights), Transpose::yes, batch(op.input), Transpose::no);
    if (op.bias) output = output + load_column(op.bias);
    store(output, op.output);
    if (op.then) apply(*op.then);
    if (op.then_add) apply(*op.then_add);
  }

  void apply(const op::InputGradient& op) const {
    store(product(load(op.weights), Transpose::no, batch(op.output_gradient), Transpose::no),
          op.input_gradient);
    if (op.then) apply(*op.then);
  }

  void apply(const op::ParameterGradient& op) const {
    const auto deliver = [this](const Dense& gradient, const Slot& slot) {
      slot.gradient ? store(gradient, slot.gradient) : update(slot, gradient);
    };
    const Dense gradient = batch(op.output_gradient);
    deliver(product(batch(op.input), Transpose::no, gradient, Transpose::yes), op.weights);
    if (op.bias.value) deliver(xt::transpose(sum_over(gradient, Over::samples)), op.bias);
  }

  void apply(const op::Softmax& op) const {
    store(xt::exp(log_softmax(batch(op.input))), op.output);
  }

  void apply(const op::SoftmaxGradient& op) const {
    const Dense p = batch(op.output);
    const Dense gradient = batch(op.gradient);
    store(p * (gradient - sum_over(p * gradient, Over::features)), op.gradient);
  }

  void apply(const op::Dropout& op) const {
    const DropoutMask mask(op, step_.index);
    Dense values = batch(op.input);
    for (std::size_t sample = 0; sample < step_.samples; ++sample) {
      auto counter =
          static_cast<std::uint32_t>((step_.first_sample + sample * step_.ranks) * op.input.rows);
      for (std::size_t feature = 0; feature < op.input.rows; ++feature) {
        values(feature, sample) *= mask.drops(counter++) ? 0 : mask.kept_scale;
      }
    }
    store(values, op.output);
  }

  void normalize(const op::Normalize& op, const Dense& centre, const Dense& variance) const {
    const Dense inverse_deviation = 1 / xt::sqrt(variance + op.epsilon);
    store(centre, op.mean);
    store(inverse_deviation, op.inverse_deviation);
    const Dense standard = (batch(op.input) - centre) * inverse_deviation;
    store(standard * load_column(op.scale) + load_column(op.shift), op.output);
  }

  [[nodiscard]] std::pair<Dense, Dense> mean_and_variance(Matrix input, Over axis) const {
    const Dense values = batch(input);
    const Dense centre = mean_over(values, axis);
    return {centre, mean_over(xt::square(values - centre), axis)};
  }

  void apply(const op::BatchNorm& op) const {
    const Dense running_mean = load_column(op.running_mean);
    const Dense running_variance = load_column(op.running_variance);
    if (!op.uses_batch(step_.samples)) {
      return normalize(op.normalize, running_mean, running_variance);
    }
    const auto [centre, variance] = mean_and_variance(op.normalize.input, Over::samples);
    normalize(op.normalize, centre, variance);
    const auto n = static_cast<float>(step_.samples);
    store(running_mean + op.momentum * (centre - running_mean), op.running_mean);
    store(running_variance + op.momentum * (variance * (n / (n - 1)) - running_variance),
          op.running_variance);
  }

  void apply(const op::LayerNorm& op) const {
    const auto [centre, variance] = mean_and_variance(op.normalize.input, Over::features);
    normalize(op.normalize, centre, variance);
  }

  // `axis` is absent if the statistics were constants.
  template <class Forward>
  void norm_gradient(const op::NormGradient<Forward>& op, const Dense& centre,
                     const Dense& inverse_deviation, std::optional<Over> axis) const {
    const Dense standard = (batch(op.forward.normalize.input) - centre) * inverse_deviation;
    Dense gradient = batch(op.gradient);
    store(sum_over(gradient * standard, Over::samples), op.scale_gradient);
    store(sum_over(gradient, Over::samples), op.shift_gradient);
    gradient = gradient * load_column(op.forward.normalize.scale);
    if (axis)
      gradient =
          gradient - mean_over(gradient, *axis) - standard * mean_over(gradient * standard, *axis);
    store(gradient * inverse_deviation, op.gradient);
  }

  void apply(const op::BatchNormGradient& op) const {
    const op::Normalize& saved = op.forward.normalize;
    norm_gradient(
        op, load_column(saved.mean), load_column(saved.inverse_deviation),
        op.forward.uses_batch(step_.samples) ? std::optional(Over::samples) : std::nullopt);
  }

  void apply(const op::LayerNormGradient& op) const {
    const op::Normalize& saved = op.forward.normalize;
    norm_gradient(op, batch(saved.mean), batch(saved.inverse_deviation), Over::features);
  }

  void apply(const op::Embed& op) const {
    for (std::size_t i = 0; i < op.routes.size(); ++i) {
      const Route& route = op.routes[i];
      if (route.kind == Route::Kind::left_out) continue;
      Dense values = load(rows_of(op.input.first_columns(step_.samples), i, 1));
      if (route.kind != Route::Kind::copy) {
        const Matrix table = route.kind == Route::Kind::number ? op.steps : op.categories;
        if (!table) continue;
        values = product(load(rows_of(table, route.first_entry, route.entries)), Transpose::yes,
                         basis_of(route, values), Transpose::no);
      }
      store(values, rows_of(op.output.first_columns(step_.samples), route.output, values.shape(0)));
    }
  }

  void apply(const op::EmbedGradient& op) const {
    for (std::size_t i = 0; i < op.forward.routes.size(); ++i) {
      const Route& route = op.forward.routes[i];
      if (route.entries == 0) continue;
      const Matrix table =
          route.kind == Route::Kind::number ? op.step_gradient : op.category_gradient;
      if (!table) continue;
      const Dense positions = load(rows_of(op.forward.input.first_columns(step_.samples), i, 1));
      const Dense gradient = load(
          rows_of(op.output_gradient.first_columns(step_.samples), route.output, table.columns));
      store(product(basis_of(route, positions), Transpose::no, gradient, Transpose::yes),
            rows_of(table, route.first_entry, route.entries));
    }
  }

  void apply(const op::Add& op) const {
    store((op.right ? Dense(batch(op.left) + batch(op.right)) : batch(op.left)) * op.factor,
          op.output);
  }

  void apply(const op::Loss& op) {
    const Dense outputs = batch(op.outputs);
    Dense targets = batch(op.targets);
    if (op.indexed) {
      const Dense labels = std::exchange(targets, xt::zeros_like(outputs));
      for (std::size_t sample = 0; sample < step_.samples; ++sample) {
        targets(static_cast<std::size_t>(labels(0, sample)), sample) = 1;
      }
    }
    const Dense weights = op.weights ? batch(op.weights) : Dense{{1}};
    const auto [losses, slopes] = loss_terms(op.loss, outputs, targets);
    const Dense by_sample = sum_over(losses * weights, Over::features);
    store(by_sample, op.sample_losses);
    tally_.add(sum_over(by_sample, Over::samples)(0, 0), step_.index);
    store(slopes * weights / static_cast<float>(step_.batch()), op.gradient);
  }

  void apply(const op::ClipGradients& op) {
    double squares = 0;
    for (const Matrix& gradient : op.gradients) {
      for (const double value : load(gradient)) squares += value * value;
    }
    step_.update.clip_scale = clip_scale_for(op.max_norm, squares);
  }

  void apply(const op::Update& op) const { update(op.slot, load(op.slot.gradient)); }

  void apply(const op::Muon& op) const {
    const MuonRule& rule = step_.muon;
    const Dense fresh = load(op.slot.gradient) * (rule.rest * step_.update.clip_scale);
    const Dense mean = load(op.slot.first_moment) * rule.momentum + fresh;
    store(mean, op.slot.first_moment);
    Dense x = mean * rule.momentum + fresh;
    x /= std::max(static_cast<float>(std::sqrt(xt::sum<double>(x * x)())), MuonRule::least_norm);
    if (op.transposes()) x = Dense(xt::transpose(x));
    for (std::size_t step = 0; step < op.steps; ++step) {
      const Dense gram = product(x, Transpose::yes, x, Transpose::no);
      const Dense polynomial =
          gram * MuonRule::b + product(gram, Transpose::no, gram, Transpose::no) * MuonRule::c;
      x = x * MuonRule::a + product(x, Transpose::no, polynomial, Transpose::no);
    }
    if (op.transposes()) x = Dense(xt::transpose(x));
    store(load(op.slot.value) * rule.shrink - x * rule.rate_for(op.slot.value), op.slot.value);
  }

  static void apply(const op::Clamp& op) {
    store(xt::clip(load(op.value), load(op.low), load(op.high)), op.value);
  }

  void apply(const op::Average& op) const {
    const Dense average = load(op.average);
    store(average + (load(op.value) - average) * step_.average_share, op.average);
  }

  void update(const Slot& slot, const Dense& gradient) const {
    const UpdateRule rule = step_.update.with_rate_factor(slot.rate_factor);
    const Dense weights = load(slot.value);
    const Dense g = gradient * rule.clip_scale + weights * rule.l2;
    Dense change = g * -rule.rate;
    const auto put = [&](const Dense& values, Matrix to) {
      store(slot.is_sparse ? Dense(xt::where(xt::equal(gradient, 0), load(to), values)) : values,
            to);
    };
    if (rule.kind == UpdateRule::Kind::adam) {
      const Dense m = load(slot.first_moment) * rule.beta_1 + g * rule.rest_1;
      const Dense v = load(slot.second_moment) * rule.beta_2 + g * g * rule.rest_2;
      put(m, slot.first_moment);
      put(v, slot.second_moment);
      change = m * -rule.rate / (xt::sqrt(v) * rule.root_correction + rule.epsilon);
    } else if (rule.kind != UpdateRule::Kind::sgd) {
      const Dense velocity = load(slot.first_moment) * rule.beta_1 + change;
      put(velocity, slot.first_moment);
      change = rule.kind == UpdateRule::Kind::nesterov ? Dense(velocity * rule.beta_1 + change)
                                                       : velocity;
    }
    put(weights * rule.shrink + change, slot.value);
  }

  std::size_t threads_;
  Step step_;
  LossTally tally_;
};

}  // namespace
}  // namespace vnet::blas

vnet::Backend* vnet_make_blas_backend(std::size_t threads) {
  return new vnet::blas::BlasBackend(threads);
}
