#include "vnet/engine/compute/cuda/lowering.hpp"

#include <algorithm>

#include "vnet/engine/compute/cuda/resident_rows.hpp"

namespace vnet::cuda {
namespace {

PerElement whole(const Matrix& matrix) { return {matrix.rows, matrix.columns}; }

template <class Value>
Value* new_values(std::vector<std::shared_ptr<std::byte>>& owner, std::size_t count) {
  return reinterpret_cast<Value*>(owner.emplace_back(device_memory(count * sizeof(Value))).get());
}

}  // namespace

Lowering::Lowering(Queue& queue)
    : queue_(&queue),
      tally_(new_values<kernel::TallyLoss::Tally>(memory_, 1)),
      clip_scale_(new_values<float>(memory_, 1)) {
  queue.clear(tally_, sizeof *tally_);
}

void Lowering::begin(const Step& step) {
  step_ = step;
  clipped_ = false;
  queue_->begin_step();
}

void Lowering::add(const Operation& operation) {
  std::visit([this](const auto& op) { lower(op); }, operation);
}

LossTally Lowering::take_loss() {
  kernel::TallyLoss::Tally tally{};
  queue_->copy(tally_, &tally, sizeof tally);
  queue_->clear(tally_, sizeof tally);
  return {tally.sum, tally.diverged ? std::optional(tally.first_diverged_step) : std::nullopt};
}

// One that is outgrown stays allocated, since commands and graphs may still point into it.
template <class Value>
Value* Lowering::scratch(Use use, std::size_t count) {
  Scratch& own = scratch_.at(static_cast<std::size_t>(use));
  if (const std::size_t bytes = count * sizeof(Value); bytes > own.bytes)
    own = {bytes, new_values<std::byte>(memory_, bytes)};
  return reinterpret_cast<Value*>(own.data);
}

template <class Value>
const Value* Lowering::open(const void* identity, std::span<const Value> cargo) {
  const Queue::Cargo place =
      queue_->open({identity, step_.samples, step_.precision, cargo.size_bytes()});
  std::ranges::copy(std::as_bytes(cargo), place.on_host);
  return reinterpret_cast<const Value*>(place.on_device);
}

void Lowering::open(const void* identity) { open<std::byte>(identity, {}); }

const Step* Lowering::open_with_step(const void* identity) {
  return open<Step>(identity, {&step_, 1});
}

const void* Lowering::operand(const Matrix& matrix, Use use) {
  if (step_.precision != Precision::bfloat16) return matrix.data;
  auto* const narrow = scratch<std::uint16_t>(use, matrix.stride * matrix.columns);
  queue_->add(kernel::Narrow{whole(matrix), matrix, narrow});
  return narrow;
}

bool Lowering::multiply(const Factor& left, const Factor& right, const Matrix& result,
                        cublasLtEpilogue_t epilogue, const Matrix& bias) {
  const auto shape_of = [](const Factor& factor) {
    return ProductShape::Operand{factor.matrix.rows, factor.matrix.columns, factor.matrix.stride,
                                 factor.transposed};
  };
  const ProductPlan* const plan = queue_->products().plan_for(
      {shape_of(left), shape_of(right), shape_of({result}), step_.precision, epilogue});
  if (plan == nullptr) return false;
  queue_->add(Product{plan, operand(left.matrix, Use::left_operand),
                      operand(right.matrix, Use::right_operand), bias.data, result.data});
  return true;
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
  // cuBLASLt's ReLU is reported to turn NaN into 0, which would hide divergence.
  const cublasLtEpilogue_t epilogue = op.bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
  const bool fused =
      multiply({op.weights, true}, {in_use(op.input)}, in_use(op.output), epilogue, op.bias);
  if (!fused) multiply({op.weights, true}, {in_use(op.input)}, in_use(op.output));
  if (!fused && op.bias) queue_->add(kernel::AddBias{batch(op.output), op.bias, op.output});
  if (op.then) lower(*op.then);
  if (op.then_add) lower(*op.then_add);
}

void Lowering::lower(const op::InputGradient& op) {
  open(&op);
  multiply({op.weights}, {in_use(op.output_gradient)}, in_use(op.input_gradient));
  if (op.then) lower(*op.then);
}

void Lowering::lower(const op::ParameterGradient& op) {
  const Step* const step = open_with_step(&op);
  Slot weights = op.weights;
  if (!op.weights.gradient) {
    weights.gradient = weights.value;
    weights.gradient.data =
        scratch<float>(Use::result, weights.value.stride * weights.value.columns);
  }
  multiply({in_use(op.input)}, {in_use(op.output_gradient), true}, weights.gradient);
  if (!op.weights.gradient)
    queue_->add(kernel::Update{whole(weights.value), weights, step, nullptr});
  if (op.bias.value)
    queue_->add(kernel::BiasGradient{{op.output_gradient.rows}, op.bias, op.output_gradient, step});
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
  using Job = kernel::Dropout::Job;
  const Job job{DropoutMask(op, step_.index), step_.first_sample, step_.ranks};
  queue_->add(kernel::Dropout{batch(op.output), open<Job>(&op, {&job, 1}), op.input, op.output});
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
  queue_->add(kernel::Embed{batch(op.input), open<Route>(&op, op.routes), op.input, op.output,
                            op.steps, op.categories});
}

void Lowering::lower(const op::EmbedGradient& op) {
  const auto* const routes = open<Route>(&op, op.forward.routes);
  for (const auto& [kind, table] : {std::pair(Route::Kind::number, op.step_gradient),
                                    std::pair(Route::Kind::category, op.category_gradient)}) {
    if (table)
      queue_->add(kernel::EmbedGradient{
          {table.rows}, routes, kind, op.forward.input, op.output_gradient, table, step_.samples});
  }
}

void Lowering::lower(const op::Add& op) {
  open(&op);
  queue_->add(kernel::Add{batch(op.output), op});
}

void Lowering::lower(const op::Loss& op) {
  const Step* const step = open_with_step(&op);
  queue_->add(kernel::Loss{{step_.samples}, op, step});
  queue_->add(kernel::TallyLoss{{1}, op.sample_losses, step, tally_});
}

void Lowering::lower(const op::ClipGradients& op) {
  open(&op);
  std::size_t columns = 0;
  for (const Matrix& gradient : op.gradients) columns += gradient.columns;
  auto* const squares = scratch<double>(Use::result, columns);
  double* next = squares;
  for (const Matrix& gradient : op.gradients) {
    queue_->add(kernel::ColumnSquares{{gradient.columns}, gradient, next});
    next += gradient.columns;
  }
  queue_->add(kernel::ClipScale{{1}, squares, columns, op.max_norm, clip_scale_});
  clipped_ = true;
}

void Lowering::lower(const op::Update& op) {
  queue_->add(kernel::Update{whole(op.slot.value), op.slot, open_with_step(&op),
                             clipped_ ? clip_scale_ : nullptr});
}

void Lowering::lower(const op::Muon& op) {
  const Step* const step = open_with_step(&op);
  const Matrix& weights = op.slot.value;
  Matrix x = op.x;
  Matrix next = op.next_x;
  auto* const squares = scratch<double>(Use::result, x.columns);
  queue_->add(kernel::MuonMomentum{whole(weights), op, step, clipped_ ? clip_scale_ : nullptr});
  queue_->add(kernel::ColumnSquares{{x.columns}, x, squares});
  queue_->add(kernel::MuonNormalize{{x.columns}, x, squares});
  for (std::size_t i = 0; i < op.steps; ++i) {
    multiply({x, true}, {x}, op.gram);
    multiply({op.gram}, {op.gram}, op.polynomial);
    queue_->add(kernel::MuonPolynomial{whole(op.gram), op.gram, op.polynomial});
    multiply({x}, {op.polynomial}, next);
    std::swap(x, next);
  }
  queue_->add(kernel::MuonUpdate{whole(weights), weights, x, step});
}

void Lowering::lower(const op::Clamp& op) {
  open(&op);
  queue_->add(kernel::Clamp{whole(op.value), op});
}

void Lowering::lower(const op::Average& op) {
  queue_->add(kernel::Average{whole(op.average), op, open_with_step(&op)});
}

}  // namespace vnet::cuda
