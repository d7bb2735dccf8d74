#include "vnet/fit/strategies/as_prepared.hpp"

#include "vnet/fit/select.hpp"

namespace vnet {

AsPrepared::AsPrepared(const SharedPrepared& prepared)
    : next_(
          {.prepared = prepared,
           .blend = {prepared->spec},
           .role = prepared->recipe.has_trials ? Proposal::Role::candidates : Proposal::Role::model,
           .must_end = true,
           .is_shared = true}) {}

void AsPrepared::learn(const Outcome& outcome) {
  constexpr std::size_t picks = 3;
  Proposal& last = next_.value();
  if (last.role == Proposal::Role::model || outcome.end != Outcome::End::finished)
    return next_.reset();
  last.blend = select(*last.prepared, outcome.blend.spec, outcome.blend.members, picks);
  last.role = Proposal::Role::model;
}

}  // namespace vnet
