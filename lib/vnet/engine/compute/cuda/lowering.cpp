#include "vnet/engine/compute/cuda/lowering.hpp"

#include <algorithm>
#include <utility>

#include "vnet/engine/compute/cuda/resident_rows.hpp"

namespace vnet::cuda {
namespace {

PerElement whole(const Matrix& matrix) { return {matrix.rows, matrix.columns}; }

// vnet's own kernel saves launches, since it takes in its epilogue. It has no tensor cores and
// gives a sum to one block, so large products and long sums go to cuBLASLt. A short side costs a
// whole tile.
bool is_small(const PerProduct& product) {
  constexpr std::size_t most_multiply_adds = std::size_t{1} << 26;
  constexpr std::size_t most_terms = 1024;
  const auto padded = [](std::size_t side) { return std::max<std::size_t>(side, 32); };
  return product.terms <= most_terms &&
         padded(product.rows) * padded(product.columns) * padded(product.terms) <=
             most_multiply_adds;
}

Lines columns_of(const Matrix& matrix) { return {matrix.data, matrix.stride, 1}; }
Lines rows_of(const Matrix& matrix) { return {matrix.data, 1, matrix.stride}; }

}  // namespace

void Lowering::begin(const Step& step) {
  step_ = step;
  group_ = Group::none;
  clip_scale_ = nullptr;
  queue_->begin_step();
}

Lowering::Group Lowering::group_of(const Operation& operation) {
  if (std::holds_alternative<op::Gather>(operation)) return Group::gathers;
  if (std::holds_alternative<op::Average>(operation)) return Group::averages;
  return std::holds_alternative<op::Update>(operation) ||
                 std::holds_alternative<op::Muon>(operation)
             ? Group::updates
             : Group::none;
}

void Lowering::add(const Operation& operation) {
  const Group last = std::exchange(group_, group_of(operation));
  if (group_ == Group::none || group_ != last) queue_->fence();
  std::visit([this](const auto& op) { lower(op); }, operation);
}

LossTally Lowering::take_loss() {
  LossTally total;
  for (const auto& [capacity, on_device] : tallies_by_capacity_) {
    std::vector<kernel::Loss::Tally> tallies(capacity);
    queue_->copy(on_device, tallies.data(), std::span(tallies).size_bytes());
    queue_->clear(on_device, std::span(tallies).size_bytes());
    for (const auto& [sum, step] : tallies) {
      total.sum += sum;
      if (!std::isfinite(sum))
        total.first_diverged_step = std::min(step, total.first_diverged_step.value_or(step));
    }
  }
  return total;
}

// One that is outgrown stays allocated, since commands and graphs may still point into it.
template <class Value>
Value* Lowering::scratch(Use use, std::size_t count) {
  Scratch& own = scratch_[use];
  if (const std::size_t bytes = count * sizeof(Value); bytes > own.bytes)
    own = {bytes, memory_.emplace_back(queue_->allocate(bytes)).get()};
  return reinterpret_cast<Value*>(own.data);
}

void Lowering::open(const void* identity) {
  queue_->open({identity, step_.samples, step_.precision, 0});
}

template <class Job>
std::pair<const Job*, const Route*> Lowering::open(const void* identity, const Job& job,
                                                   std::span<const Route> routes) {
  const Queue::Cargo cargo =
      queue_->open({identity, step_.samples, step_.precision, sizeof job + routes.size_bytes()});
  std::ranges::copy(std::as_bytes(std::span(&job, 1)), cargo.on_host);
  std::ranges::copy(std::as_bytes(routes), cargo.on_host + sizeof job);
  return {reinterpret_cast<const Job*>(cargo.on_device),
          reinterpret_cast<const Route*>(cargo.on_device + sizeof job)};
}

const ProductPlan* Lowering::plan_for(const ProductShape& shape) {
  auto found = plans_.find(shape);
  if (found == plans_.end()) found = plans_.emplace(shape, plan_product(shape)).first;
  const std::optional<ProductPlan>& plan = found->second;
  return plan ? &*plan : nullptr;
}

template <class Epilogue>
void Lowering::multiply(const Factor& left, const Factor& right, const Matrix& result,
                        Precision precision, const Epilogue& epilogue) {
  const PerProduct sums{result.rows, result.columns,
                        left.transposed ? left.matrix.rows : left.matrix.columns,
                        left.transposed ? columns_of(left.matrix) : rows_of(left.matrix),
                        right.transposed ? rows_of(right.matrix) : columns_of(right.matrix)};
  const auto shape_of = [](const Factor& factor) {
    return ProductShape::Operand{factor.matrix.rows, factor.matrix.columns, factor.matrix.stride,
                                 factor.transposed};
  };
  const ProductPlan* const plan =
      is_small(sums) ? nullptr
                     : plan_for({shape_of(left), shape_of(right), shape_of({result}), precision});
  if (plan == nullptr) return queue_->add(kernel::Multiply<Epilogue>{sums, result, epilogue});

  Product product{plan,
                  left.matrix.data,
                  right.matrix.data,
                  scratch<std::byte>(Use::workspace, plan->choice.workspaceSize),
                  {sums, result, {}}};
  if (plan->precision == Precision::bfloat16) {
    const auto narrow = [this](const Matrix& matrix, Use use) {
      auto* const halves = scratch<std::uint16_t>(use, matrix.stride * matrix.columns);
      queue_->add(kernel::Narrow{whole(matrix), matrix, halves});
      return halves;
    };
    product.left = narrow(left.matrix, Use::left_operand);
    queue_->stay_in_wave();
    product.right = narrow(right.matrix, Use::right_operand);
  }
  queue_->add(product);
  if constexpr (!std::is_same_v<Epilogue, kernel::NoEpilogue>) queue_->add(epilogue);
}

// Its descriptor is new at every step, so the batch that it fills is its identity.
void Lowering::lower(const op::Gather& op) {
  const std::span source = op.source.bytes_of(1, op.output.rows);
  const std::shared_ptr<const std::byte> resident = find_resident(source.data());
  const kernel::Gather::Job job{resident.get(), op.source.divisor, op.source.bytes != nullptr};
  const std::size_t payload = resident ? op.rows.size_bytes() : op.rows.size() * source.size();
  const Queue::Cargo cargo =
      queue_->open({op.output.data, step_.samples, step_.precision, sizeof job + payload});

  std::byte* next = std::ranges::copy(std::as_bytes(std::span(&job, 1)), cargo.on_host).out;
  if (resident) {
    std::ranges::copy(std::as_bytes(op.rows), next);
    queue_->hold(resident);
  } else {
    for (const std::uint32_t row : op.rows)
      next = std::copy_n(source.data() + row * source.size(), source.size(), next);
  }
  queue_->add(kernel::Gather{
      batch(op.output), reinterpret_cast<const kernel::Gather::Job*>(cargo.on_device), op.output});
}

void Lowering::lower(const op::Activate& op) {
  open(&op);
  queue_->add(kernel::Activate{batch(op.output), op});
}

void Lowering::lower(const op::ActivateGradient& op) {
  open(&op);
  queue_->add(kernel::ActivateGradient{batch(op.gradient), op});
}

void Lowering::lower(const op::Affine& op) {
  open(&op);
  // cuBLASLt's own ReLU is reported to turn NaN into 0, which would hide divergence.
  multiply({op.weights, true}, {in_use(op.input)}, in_use(op.output), step_.precision,
           kernel::AffineEpilogue{batch(op.output),
                                  op.bias,
                                  op.output,
                                  {{}, op.then.value_or(op::Activate{})},
                                  {{}, op.then_add.value_or(op::Add{})}});
}

void Lowering::lower(const op::InputGradient& op) {
  open(&op);
  const Factor gradient{in_use(op.output_gradient)};
  const Matrix result = in_use(op.input_gradient);
  if (!op.then) return multiply({op.weights}, gradient, result, step_.precision);
  multiply({op.weights}, gradient, result, step_.precision,
           kernel::ActivateGradient{batch(result), *op.then});
}

void Lowering::lower(const op::ParameterGradient& op) {
  const Step* const step = open(&op, step_).first;
  const auto update_of = [&](Slot slot, Use use) {
    slot.gradient = slot.value;
    slot.gradient.data = scratch<float>(use, slot.value.stride * slot.value.columns);
    return kernel::Update{whole(slot.value), slot, step, nullptr};
  };
  const Factor input{in_use(op.input)};
  const Factor gradient{in_use(op.output_gradient), true};
  if (op.weights.gradient) {
    multiply(input, gradient, op.weights.gradient, step_.precision);
  } else {
    const kernel::Update update = update_of(op.weights, Use::result);
    multiply(input, gradient, update.slot.gradient, step_.precision, update);
  }
  if (!op.bias.value) return;

  // A bias is the weight of an input that is always 1.
  const PerProduct sums{1, gradient.matrix.rows, step_.samples, {}, rows_of(gradient.matrix)};
  queue_->stay_in_wave();
  if (op.bias.gradient) {
    queue_->add(kernel::Multiply<kernel::NoEpilogue>{sums, op.bias.gradient, {}});
  } else {
    const kernel::Update update = update_of(op.bias, Use::bias_result);
    queue_->add(kernel::Multiply<kernel::Update>{sums, update.slot.gradient, update});
  }
}

void Lowering::lower(const op::Softmax& op) {
  open(&op);
  queue_->add(kernel::Softmax{{step_.samples}, op});
}

void Lowering::lower(const op::SoftmaxGradient& op) {
  open(&op);
  queue_->add(kernel::SoftmaxGradient{{step_.samples}, op});
}

void Lowering::lower(const op::Dropout& op) {
  const kernel::Dropout::Job job{DropoutMask(op, step_.index), step_.first_sample, step_.ranks};
  queue_->add(kernel::Dropout{batch(op.output), open(&op, job).first, op.input, op.output});
}

void Lowering::lower(const op::BatchNorm& op) {
  open(&op);
  queue_->add(kernel::BatchNorm{{op.normalize.input.rows}, op, step_.samples});
}

void Lowering::lower(const op::BatchNormGradient& op) {
  open(&op);
  queue_->add(kernel::BatchNormGradient{{op.gradient.rows}, op, step_.samples});
}

void Lowering::lower(const op::LayerNorm& op) {
  open(&op);
  queue_->add(kernel::LayerNorm{{step_.samples}, op.normalize});
}

void Lowering::lower(const op::LayerNormGradient& op) {
  open(&op);
  queue_->add(kernel::LayerNormParameterGradient{{op.gradient.rows}, op, step_.samples});
  queue_->add(kernel::LayerNormInputGradient{{step_.samples}, op.forward.normalize, op.gradient});
}

void Lowering::lower(const op::Embed& op) {
  const std::size_t width = std::max({op.steps.columns, op.categories.columns, std::size_t{1}});
  queue_->add(kernel::Embed{{op.input.rows * width, step_.samples},
                            open(&op, step_, op.routes).second,
                            op.input,
                            op.output,
                            op.steps,
                            op.categories});
}

void Lowering::lower(const op::EmbedGradient& op) {
  const Route* const routes = open(&op, step_, op.forward.routes).second;
  const Matrix& input = op.forward.input;
  const auto gradient_of = [&](Route::Kind kind, const Matrix& table) {
    return kernel::EmbedGradient{{table.rows * table.columns}, routes, kind,         input,
                                 op.output_gradient,           table,  step_.samples};
  };
  if (op.step_gradient) queue_->add(gradient_of(Route::Kind::number, op.step_gradient));
  if (!op.category_gradient) return;
  if (op.step_gradient) queue_->stay_in_wave();
  const kernel::EmbedGradient dense = gradient_of(Route::Kind::category, op.category_gradient);
  if (!op.is_cleared_by_update) return queue_->add(dense);
  queue_->add(kernel::OnLookedUpRows<kernel::EmbedGradient>{
      {input.rows * step_.samples}, routes, input, dense});
}

void Lowering::lower(const op::Add& op) {
  open(&op);
  queue_->add(kernel::Add{batch(op.output), op});
}

void Lowering::lower(const op::Loss& op) {
  using Tally = kernel::Loss::Tally;
  const Step* const step = open(&op, step_).first;
  const std::size_t capacity = op.sample_losses.columns;
  Tally*& tallies = tallies_by_capacity_[capacity];
  if (tallies == nullptr)
    tallies = reinterpret_cast<Tally*>(
        memory_.emplace_back(queue_->allocate(capacity * sizeof(Tally))).get());
  queue_->add(kernel::Loss{{step_.samples}, op, step, tallies});
}

void Lowering::lower(const op::ClipGradients& op) {
  open(&op);
  std::size_t columns = 0;
  for (const Matrix& gradient : op.gradients) columns += gradient.columns;
  auto* const norms = scratch<float>(Use::result, columns);
  float* next = norms;
  for (const Matrix& gradient : op.gradients) {
    if (next != norms) queue_->stay_in_wave();
    queue_->add(kernel::ColumnNorms{{gradient.columns}, gradient, next});
    next += gradient.columns;
  }
  auto* const scale = scratch<float>(Use::clip_scale, 1);
  queue_->add(kernel::ClipScale{{1}, norms, columns, op.max_norm, scale});
  clip_scale_ = scale;
}

void Lowering::lower(const op::Update& op) {
  const auto [step, routes] =
      open(&op, step_, op.lookups ? op.lookups->routes : std::span<const Route>());
  const kernel::Update update{whole(op.slot.value), op.slot, step, clip_scale_};
  if (!op.lookups) return queue_->add(update);
  const Matrix& input = op.lookups->input;
  queue_->add(kernel::OnLookedUpRows<kernel::RowUpdate>{
      {input.rows * step_.samples}, routes, input, {update}});
}

void Lowering::lower(const op::Muon& op) {
  const Step* const step = open(&op, step_).first;
  const Matrix& weights = op.slot.value;
  Matrix x = op.x;
  Matrix next = op.next_x;
  // Other layers run beside this one, so the norms borrow its own Gram matrix.
  float* const norms = op.gram.data;
  queue_->add(kernel::MuonMomentum{whole(weights), op, step, clip_scale_});
  queue_->add(kernel::ColumnNorms{{x.columns}, x, norms});
  queue_->add(kernel::MuonNormalize{{x.columns}, x, norms});
  for (std::size_t i = 0; i < op.steps; ++i) {
    multiply({x, true}, {x}, op.gram, Precision::float32);
    multiply({op.gram}, {op.gram}, op.polynomial, Precision::float32,
             kernel::MuonPolynomial{whole(op.gram), op.gram, op.polynomial});
    multiply({x}, {op.polynomial}, next, Precision::float32);
    std::swap(x, next);
  }
  queue_->add(kernel::MuonUpdate{whole(weights), weights, x, step});
}

void Lowering::lower(const op::Clamp& op) {
  open(&op);
  queue_->add(kernel::Clamp{whole(op.value), op});
}

void Lowering::lower(const op::Average& op) {
  queue_->add(kernel::Average{whole(op.average), op, open(&op, step_).first});
}

}  // namespace vnet::cuda
