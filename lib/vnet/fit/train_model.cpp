#include "vnet/fit/train_model.hpp"

#include "vnet/core/random.hpp"
#include "vnet/fit/prepare/slips.hpp"
#include "vnet/fit/training.hpp"

namespace vnet {

namespace {

Model train_quietly(std::string_view config, const DataColumns* columns, const Device& device,
                    Notes::Listener listener) {
  Notes notes(std::move(listener));
  const PrepareJob job{
      .seed = fresh_seed(), .threads = device.usable_threads(), .columns = columns};
  const Config parsed = Config::parse(config);
  refuse_slips(parsed);
  return train(prepare(parsed, job, notes), {.device = device}, notes)
      .value()
      .model;  // nothing interrupts it
}

}  // namespace

Model train_model(std::string_view config, const Device& device, Notes::Listener listener) {
  return train_quietly(config, nullptr, device, std::move(listener));
}

Model train_model(const DataColumns& columns, std::string_view config, const Device& device,
                  Notes::Listener listener) {
  return train_quietly(config, &columns, device, std::move(listener));
}

}  // namespace vnet
