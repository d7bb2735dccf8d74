#include "vnet/fit/prepare/request.hpp"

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
  warn_about_slips(written.layers, notes);
  for (const MemberSpec& member : written.members) warn_about_slips(member.layers, notes);
  if (!written.init_from) return {.config = config, .spec = written};
  StartingWeights start(*written.init_from);
  const Config merged = start.inherited_by(config, written, notes);
  return {.config = merged, .spec = seeded_spec(merged, seed), .start = std::move(start)};
}

}  // namespace vnet
