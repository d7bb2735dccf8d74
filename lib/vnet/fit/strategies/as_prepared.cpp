#include "vnet/fit/strategies/as_prepared.hpp"

#include "vnet/fit/recipe/longer_training.hpp"
#include "vnet/fit/recipe/second_round.hpp"
#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/fit/select.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// The folds' members blend with each other too, so more on one pay only where each is unsteady.
std::size_t members_on_a_fold(const Prepared& prepared) {
  constexpr std::size_t steady_rows = 3'000;
  const std::size_t rows = prepared.rows.train.size();
  if (TableOutline::is_small(rows)) return 3;
  return rows < steady_rows || prepared.preprocessing.panel() != nullptr ? 2 : 1;
}

}  // namespace

AsPrepared::AsPrepared(const SharedPrepared& prepared)
    : next_(
          {.prepared = prepared,
           .blend = {prepared->spec},
           .role = prepared->recipe.has_trials ? Proposal::Role::candidates : Proposal::Role::model,
           .must_end = true,
           .is_shared = true}) {}

void AsPrepared::learn(const Outcome& outcome) {
  Proposal& last = next_.value();
  if (last.role == Proposal::Role::model || outcome.end != Outcome::End::finished)
    return next_.reset();
  constexpr std::size_t picks = 4;
  if (last.prepared->preprocessing.takes_images) {
    last.blend =
        select_within_fold(*last.prepared, outcome.blend.spec, outcome.blend.members, picks);
    last.role = Proposal::Role::model;
    return;
  }
  std::vector<MemberSpec> more = second_round(last.prepared, outcome.blend);
  if (more.empty()) more = longer_candidates(outcome.blend.spec, outcome.blend.members);
  if (!more.empty()) {
    std::vector<MemberSpec> members = outcome.blend.spec.members;
    members.insert(members.end(), more.begin(), more.end());
    last.blend = {with_members(outcome.blend.spec, std::move(members)), outcome.blend.members};
    return;
  }
  last.blend = select(*last.prepared, outcome.blend.spec,
                      candidates_to_blend(outcome.blend.spec, outcome.blend.members),
                      {.picks = picks, .most_on_a_fold = members_on_a_fold(*last.prepared)});
  last.role = Proposal::Role::model;
}

}  // namespace vnet
