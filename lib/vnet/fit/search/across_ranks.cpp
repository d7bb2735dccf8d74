#include "vnet/fit/search/across_ranks.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/core/digest.hpp"
#include "vnet/core/random.hpp"
#include "vnet/fit/search/identity.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

void require_same(Ranks& ranks, const std::string& own, const char* what) {
  const std::vector<std::string> all = ranks.gather(own);
  const auto odd =
      std::ranges::find_if(all, [&](const std::string& other) { return other != all.front(); });
  if (odd == all.end()) return;
  throw Error(Failure::usage,
              fmt::format("ranks 0 and {} were given different {}", odd - all.begin(), what),
              "give every rank the same command, config and files, and the same --memory-limit");
}

}  // namespace

std::uint64_t agreed_seed(Ranks& ranks, std::optional<std::uint64_t> known) {
  return ranks.each(known ? *known : fresh_seed()).front();
}

void require_same_runs(const Prepared& prepared, Ranks& ranks) {
  if (ranks.size() == 1) return;
  // All of the spec but its paths, which may differ between machines.
  Json spec = write_spec(prepared.spec, SpecScope::config);
  spec.erase("output");
  spec.erase("init_from");
  spec.erase("data");
  const RunIdentity identity = identify(prepared, prepared.spec);
  require_same(ranks, identity.config + compact_json(spec), "configs");

  Digest rows;
  rows.add(identity.rows);
  for (const Rows& part : {prepared.rows.validation, prepared.rows.test}) {
    if (part) rows.add_values(part->chunk_sizes()).add(digest_of(part));
  }
  require_same(ranks, rows.hex(), "data");
}

Prepared own_share_of(Prepared prepared, Ranks& ranks) {
  if (ranks.size() == 1 || prepared.spec.ensemble > 1) return prepared;
  PreparedRows& rows = prepared.rows;
  for (Rows* part : {&rows.train, &rows.validation, &rows.test}) *part = (*part)->shared_out(ranks);
  return prepared;
}

void exchange_members(Ensemble& ensemble, Ranks& ranks, Ensemble::Parts parts) {
  if (ranks.size() == 1 || ensemble.size() == 1) return;
  Checkpoint own;
  for (std::size_t i = ranks.rank(); i < ensemble.size(); i += ranks.size())
    own.members.push_back(ensemble.snapshot(i, parts));
  const std::vector<std::string> all =
      ranks.gather(own.members.empty() ? "" : encode_checkpoint(std::move(own)));
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (rank == ranks.rank() || all[rank].empty()) continue;
    Checkpoint theirs = decode_checkpoint(decode_safetensors(all[rank]));
    for (std::size_t i = 0; i < theirs.members.size(); ++i)
      ensemble.adopt(rank + i * ranks.size(), std::move(theirs.members[i]));
  }
}

}  // namespace vnet
