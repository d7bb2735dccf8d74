#include "vnet/use/inference.hpp"

#include "vnet/data/dataset/dataset.hpp"

namespace vnet {
namespace {

Predictions numbers_in(const Table& table, const RowList& rows,
                       const Preprocessing& preprocessing) {
  const std::vector<std::size_t> features = differentiable_features(preprocessing);
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  Predictions numbers = Predictions::from_shape({rows.size(), features.size()});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < features.size(); ++i)
      numbers(row, i) =
          table.pixels ? (*table.pixels)(rows[row], i) : columns[features[i]]->value(rows[row]);
  }
  return numbers;
}

Inference::Answers answers_for(Runner& runner, const Table& table, const Dataset& data,
                               const RowList& rows, const Inference::Extras& extras) {
  Inference::Answers answers{runner.predict(data, rows)};
  answers.intervals = runner.intervals(data, rows, answers.predictions, extras.band_factors);
  if (extras.differentiated.empty() && !extras.hidden) return answers;

  Array inputs = Array::from_shape({rows.size(), data.width()});
  for (std::size_t i = 0; i < rows.size(); ++i) data.read_inputs(rows[i], &inputs(i, 0));
  if (extras.hidden) answers.hidden = runner.internals().hidden(inputs);
  if (extras.differentiated.empty()) return answers;

  const Predictions numbers = numbers_in(table, rows, runner.model().preprocessing);
  const Array outputs = runner.scorer().outputs(data, rows);
  for (const std::size_t output : extras.differentiated)
    answers.derivatives.push_back(runner.internals().derivatives(inputs, numbers, outputs, output));
  return answers;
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
  return answers_for(lease.runner(), table, encode_inputs(table, encoder_, 1), all_rows(table.rows),
                     extras);
}

void Inference::answer_in_slices(const Table& table, const Extras& extras,
                                 const std::function<void(std::size_t, const Answers&)>& take) {
  constexpr std::size_t values_in_a_slice = 256 << 10;
  constexpr std::size_t fewest_rows = 16;
  const std::size_t values = model_->targets().width() +
                             extras.differentiated.size() * model_->preprocessing.features.size();
  const std::size_t step = std::max(values_in_a_slice / values, fewest_rows);
  Lease lease(*this);
  const Dataset data = encode_inputs(table, encoder_, 1);
  for (std::size_t first = 0; first < table.rows; first += step) {
    RowList rows(std::min(step, table.rows - first));
    std::iota(rows.begin(), rows.end(), first);
    take(first, answers_for(lease.runner(), table, data, rows, extras));
  }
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
