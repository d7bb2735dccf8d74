#include "vnet/use/inference.hpp"

#include "vnet/data/dataset/dataset.hpp"

namespace vnet {
namespace {

Predictions numbers_in(const Table& table, const Preprocessing& preprocessing) {
  const std::vector<std::size_t> features = differentiable_features(preprocessing);
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  Predictions numbers = Predictions::from_shape({table.rows, features.size()});
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t i = 0; i < features.size(); ++i)
      numbers(row, i) = table.pixels ? (*table.pixels)(row, i) : columns[features[i]]->value(row);
  }
  return numbers;
}

}  // namespace

Inference::Lease::Workspace::Workspace(const ModelData& model, const Device& device)
    : runner(model, device), values(model.preprocessing.features.size()) {
  row.inputs = xt::zeros<float>({std::size_t{1}, model.preprocessing.width()});
}

Inference::Lease::Lease(Inference& owner) : owner_(&owner) {
  std::unique_lock lock(owner.mutex_);
  if (!owner.idle_.empty()) held_.splice(held_.end(), owner.idle_, owner.idle_.begin());
  lock.unlock();
  // On the cpu each thread takes whole blocks. Other back ends have threads of their own.
  const Device& device = owner.device_;
  if (held_.empty())
    held_.emplace_back(*owner.model_,
                       device.backend == BackendKind::cpu ? Device{.threads = 1} : device);
}

Inference::Lease::~Lease() {
  const std::scoped_lock lock(owner_->mutex_);
  owner_->idle_.splice(owner_->idle_.begin(), held_);
}

Inference::Inference(const ModelData& model, const Device& device)
    : model_(&model), device_(device), encoder_(model.preprocessing) {}

std::size_t Inference::workers(std::size_t threads) const {
  if (device_.backend != BackendKind::cpu) return 1;
  return threads_for_streaming(
      (threads > 0 ? Device{.threads = threads} : device_).usable_threads());
}

Inference::Answers Inference::answer(const Table& table, const Extras& extras) {
  Lease lease(*this);
  const Dataset data = encode_inputs(table, encoder_, 1);
  const RowList rows = all_rows(table.rows);
  Runner& runner = lease.runner();
  Answers answers{runner.predict(data, rows)};
  answers.intervals = runner.intervals(data, rows, answers.predictions, extras.band_factors);
  if (extras.differentiated.empty() && !extras.hidden) return answers;

  Array inputs = Array::from_shape({table.rows, data.width()});
  for (const std::uint32_t row : rows) data.read_inputs(row, &inputs(row, 0));
  if (extras.hidden) answers.hidden = runner.internals().hidden(inputs);
  if (extras.differentiated.empty()) return answers;

  const Predictions numbers = numbers_in(table, model_->preprocessing);
  const Array outputs = runner.scorer().outputs(data, rows);
  for (const std::size_t output : extras.differentiated)
    answers.derivatives.push_back(runner.internals().derivatives(inputs, numbers, outputs, output));
  return answers;
}

void Inference::answer_all(const Source& source, const Extras& extras,
                           const std::function<void(const Answers&)>& take, Notes& notes,
                           std::size_t threads) {
  ScoringReader reader(source, encoder_, model_->spec.data, {}, notes);
  UnusualValues unusual;
  const auto work = [&](Block& block) {
    UnusualValues found = reader.finish(block);
    return std::pair(std::move(found), answer(block.table, extras));
  };
  stream(
      reader, work,
      [&](const auto& result) {
        unusual.add(result.first);
        take(result.second);
      },
      threads);
  unusual.report(reader.heading().source, model_->preprocessing, notes);
}

}  // namespace vnet
