#include "vnet/run/train_model.hpp"

#include <utility>

#include "vnet/core/random.hpp"
#include "vnet/run/training.hpp"

namespace vnet {

Model train_model(std::string_view config, const Device& device, Notes::Listener listener) {
  Notes notes(std::move(listener));
  Plan plan = make_plan(Config::parse(config), fresh_seed(), device.usable_threads(), notes);
  Checkpoints none({});

  return train(plan, device, none, {}, notes)
      .value()
      .model;  // with no callbacks, nothing interrupts
}

}  // namespace vnet
