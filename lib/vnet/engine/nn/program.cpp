#include "vnet/engine/nn/program.hpp"

#include <algorithm>

namespace vnet {
namespace {

// Makes `next` the epilogue of the product that wrote its operand, if that has only just run.
bool absorb(std::vector<Operation>& earlier, const Operation& next) {
  if (earlier.empty()) return false;
  if (auto* const affine = std::get_if<op::Affine>(&earlier.back()); affine && !affine->then_add) {
    const float* const result = (affine->then ? affine->then->output : affine->output).data;
    const auto* const activate = std::get_if<op::Activate>(&next);
    if (activate != nullptr && !affine->then && activate->input.data == result) {
      affine->then = *activate;
      return true;
    }
    const auto* const add = std::get_if<op::Add>(&next);
    // Other blocks of the product still read its input.
    if (add != nullptr && add->right.data == result && add->output.data != affine->input.data) {
      affine->then_add = *add;
      return true;
    }
  }
  if (const auto* chain = std::get_if<op::ActivateGradient>(&next)) {
    // The parameters' gradient may stand between them; it does not touch the input's.
    auto last = earlier.rbegin();
    if (std::holds_alternative<op::ParameterGradient>(*last) && earlier.size() > 1) ++last;
    auto* const product = std::get_if<op::InputGradient>(&*last);
    if (product == nullptr || product->then ||
        product->input_gradient.data != chain->gradient.data) {
      return false;
    }
    product->then = *chain;
    return true;
  }
  return false;
}

}  // namespace

Matrix Program::new_matrix(std::size_t rows, std::size_t columns) {
  return buffers_.emplace_back(parameters_->backend().allocate(rows, columns)).matrix;
}

Matrix Program::signal_values(std::size_t features) {
  const auto spare = std::ranges::find(released_, features, &Matrix::rows);
  if (spare == released_.end()) return new_batch(features);
  const Matrix values = *spare;
  released_.erase(spare);
  return values;
}

void Program::release(const Signal& signal) {
  if (!goes_backward() && signal.disposable && signal.values.data != inputs_.values.data)
    released_.push_back(signal.values);
}

Signal Program::new_signal(std::size_t features, bool with_gradient) {
  const Matrix values = signal_values(features);
  return {values, with_gradient && goes_backward() ? new_batch(features) : Matrix{}, true};
}

Signal Program::signal_after(const Signal& input, bool may_overwrite) {
  const bool in_place = may_overwrite && input.disposable;
  return {in_place ? input.values : signal_values(input.values.rows), input.gradient, true};
}

std::vector<Program::Segment> Program::fused(std::vector<Action> actions) {
  std::vector<Segment> segments(1);
  for (Action& action : actions) {
    if (auto* const operation = std::get_if<Operation>(&action)) {
      std::vector<Operation>& operations = segments.back().operations;
      if (!absorb(operations, *operation)) operations.push_back(std::move(*operation));
    } else {
      segments.back().then = std::get<HostAction>(std::move(action));
      segments.emplace_back();
    }
  }
  return segments;
}

void Program::seal() {
  forward_ = fused(std::move(pending_forward_));
  std::ranges::reverse(pending_backward_);
  backward_ = fused(std::move(pending_backward_));
  if (!options_.updates) return;

  if (ranks().size() > 1) sum_gradients_across_ranks();
  add_updates();
}

void Program::add_updates() {
  if (options_.clip_norm) {
    op::ClipGradients clip{{}, static_cast<float>(*options_.clip_norm)};
    for (const Slot& slot : parameters_->slots_with_gradients())
      clip.gradients.push_back(slot.gradient);
    updates_.emplace_back(std::move(clip));
  }
  for (const Parameter* parameter : parameters_->all()) {
    if (const Slot slot = parameters_->slot(*parameter); slot.gradient) {
      updates_.push_back(uses_muon(*parameter) ? Operation(muon_for(slot))
                                               : op::Update{slot, lookups_of(slot)});
    }
    if (const auto& bounds = parameter->bounds; bounds && parameter->trainable)
      updates_.emplace_back(clamp_for(*parameter, *bounds));
  }
}

op::Muon Program::muon_for(const Slot& slot) {
  const Matrix& weights = slot.value;
  const auto [shorter, longer] = std::minmax(weights.rows, weights.columns);
  return {.slot = slot,
          .steps = options_.muon_steps,
          .x = new_matrix(longer, shorter),
          .next_x = new_matrix(longer, shorter),
          .wide = weights.columns > weights.rows ? new_matrix(shorter, longer) : Matrix{},
          .gram = new_matrix(shorter, shorter),
          .polynomial = new_matrix(shorter, shorter)};
}

op::Clamp Program::clamp_for(const Parameter& parameter, const Parameter::Bounds& bounds) {
  const Matrix value = parameters_->slot(parameter).value;
  const op::Clamp clamp{value, new_matrix(value.rows, value.columns),
                        new_matrix(value.rows, value.columns)};
  parameters_->upload(parameter, bounds.low, clamp.low);
  parameters_->upload(parameter, bounds.high, clamp.high);
  return clamp;
}

// Other ranks look up other rows.
std::optional<op::Embed> Program::lookups_of(const Slot& slot) const {
  if (!slot.is_sparse || ranks().size() > 1) return std::nullopt;
  for (const Segment& segment : backward_) {
    for (const Operation& operation : segment.operations) {
      if (const auto* const gradient = std::get_if<op::EmbedGradient>(&operation))
        return gradient->forward;
    }
  }
  return std::nullopt;
}

// A layer's sum starts as soon as its gradient is there, and goes on behind the layers before it.
void Program::sum_gradients_across_ranks() {
  std::vector<Matrix> remaining;
  for (const Slot& slot : parameters_->slots_with_gradients()) remaining.push_back(slot.gradient);
  const auto begin_sums = [this](const std::vector<Matrix>& gradients) {
    return [this, gradients](std::size_t) {
      for (const Matrix& gradient : gradients) {
        if (gradient) ranks().begin_sum(parameters_->backend().lend(gradient));
      }
    };
  };
  for (Segment& segment : std::exchange(backward_, std::vector<Segment>(1))) {
    for (Operation& operation : segment.operations) {
      const auto* const product = std::get_if<op::ParameterGradient>(
          &backward_.back().operations.emplace_back(std::move(operation)));
      if (product == nullptr) continue;
      const std::vector ready{product->weights.gradient, product->bias.gradient};
      std::erase_if(remaining, [&](const Matrix& gradient) {
        return std::ranges::count(ready, gradient.data, &Matrix::data) > 0;
      });
      backward_.back().then = begin_sums(ready);
      backward_.emplace_back();
    }
    backward_.back().then = std::move(segment.then);
    backward_.emplace_back();
  }
  backward_.back().then = begin_sums(remaining);
}

void Program::run(const std::vector<Segment>& segments) const {
  for (const Segment& segment : segments) {
    if (step_.samples > 0) parameters_->backend().run(segment.operations);
    if (segment.then) segment.then(step_.samples);
  }
}

void Program::begin(const Step& step) {
  step_ = step;
  parameters_->backend().begin(step);
  if (step.samples > 0) return;
  // A batch can have fewer rows than there are ranks. One without any still takes part in the sums.
  for (const Slot& slot : parameters_->slots_with_gradients())
    std::ranges::fill(parameters_->backend().lend(slot.gradient), 0.0F);
  parameters_->backend().take_back();
}

void Program::run_forward() { run(forward_); }

void Program::run_backward() {
  run(backward_);
  ranks().finish_sums();
  parameters_->backend().take_back();
  parameters_->backend().run(updates_);
}

void Program::write(const Array& values, Matrix batch) const {
  parameters_->backend().write(values.data(), HostOrder::transposed,
                               batch.first_columns(values.shape(0)));
}

Array Program::read(Matrix batch, std::size_t samples) const {
  Array values = Array::from_shape({samples, batch.rows});
  parameters_->backend().read(batch.first_columns(samples), HostOrder::transposed, values.data());
  return values;
}

}  // namespace vnet
