#include "vnet/fit/train_model.hpp"

#include "vnet/core/random.hpp"
#include "vnet/fit/training.hpp"

namespace vnet {

namespace {

Model train_quietly(std::string_view config, const PlanOptions& options, const Device& device,
                    Notes::Listener listener) {
  Notes notes(std::move(listener));
  Plan plan =
      make_plan(Config::parse(config), fresh_seed(), device.usable_threads(), notes, options);
  Checkpoints none({});
  return train(plan, device, none, {}, notes).value().model;  // no callback interrupts it
}

}  // namespace

Model train_model(std::string_view config, const Device& device, Notes::Listener listener) {
  return train_quietly(config, {}, device, std::move(listener));
}

Model train_model(const DataColumns& columns, std::string_view config, const Device& device,
                  Notes::Listener listener) {
  return train_quietly(config, {.columns = &columns}, device, std::move(listener));
}

}  // namespace vnet
