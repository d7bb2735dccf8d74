#include "vnet/fit/prepare/request.hpp"

#include <nlohmann/json.hpp>

#include "vnet/core/error.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {

Spec seeded_spec(const Config& config, std::uint64_t seed) {
  Spec spec = read_spec(Config(config.document()), layer_types());
  spec.training.seed = spec.seed.value_or(seed);
  spec.seed = spec.training.seed;
  return spec;
}

Request make_request(const Config& config, std::uint64_t seed, Notes& notes) {
  const Spec written = seeded_spec(config, seed);
  if (!written.hidden_layers.empty() && (!written.layers.empty() || written.init_from))
    throw Error(Failure::usage,
                std::string("hidden_layers cannot shape a network that ") +
                    (written.init_from ? "init_from" : "layers") + " gives",
                "leave one of them out");
  warn_about_slips(written.layers, notes);
  for (const MemberSpec& member : written.members) warn_about_slips(member.layers, notes);
  if (!written.init_from) return {.config = config, .spec = written};
  StartingWeights start(*written.init_from);
  const Config merged = start.inherited_by(config, written);
  const Spec spec = seeded_spec(merged, seed);
  const Json optimizer = config.document().value("optimizer", Json());
  const bool states_rate =
      optimizer.is_string() || optimizer.contains("type") || optimizer.contains("learning_rate");
  const bool leaves_rate_open = start.model() != nullptr && written.layers.empty() &&
                                written.members.empty() && !states_rate && spec.training.epochs > 0;
  return {merged, spec, std::move(start), leaves_rate_open};
}

}  // namespace vnet
