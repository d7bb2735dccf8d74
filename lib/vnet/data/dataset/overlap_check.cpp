#include "vnet/data/dataset/overlap_check.hpp"

#include <fmt/format.h>

#include <cmath>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"

namespace vnet {

OverlapCheck::OverlapCheck(std::optional<Provenance> provenance, const DataSpec& data,
                           Question question)
    : provenance_(std::move(provenance)), split_(data.split), question_(question) {
  if (!provenance_) return;
  known_ = provenance_->all_trained();
  file_ = FileDigester(known_.files);
  if (question.counts_validation) known_ = known_.with(provenance_->validated);
  unseen_keys_ = provenance_->unseen_keys(!question.counts_validation);
  // Events that the model held out look just like its training rows, so only their split keys tell
  // them apart.
  if (question.is_own_file || (provenance_->rule.has_events && split_.by == SplitSpec::By::chance))
    router_.emplace(provenance_->rule, data);
}

std::vector<std::size_t> OverlapCheck::add(const Table& table, Dataset& block) {
  file_.add(block.truth, block.facts);
  std::vector<std::size_t> parts;
  if (router_) parts = router_->parts_of(table, block.truth, block.facts);
  for (std::size_t row = 0; row < table.rows; ++row) {
    is_excluded_.push_back(provenance_ ? known_.excludes(block.facts[row].fingerprint)
                                       : !question_.is_own_file);
    has_unseen_key_.push_back(router_ && unseen_keys_.contains(router_->split_keys()[row]));
  }
  if (!router_ || !question_.is_own_file) parts.assign(table.rows, part::test);
  return parts;
}

std::vector<bool> OverlapCheck::new_rows() const {
  std::vector<bool> is_new = is_excluded_;
  if (!provenance_) return is_new;
  const std::size_t first_rows = provenance_->first_rows_of(file_, question_.is_own_file);
  const bool trusts_keys = provenance_->keeps_split_keys(file_, split_);
  for (std::size_t row = 0; row < is_new.size(); ++row)
    is_new[row] = is_new[row] || row >= first_rows || (trusts_keys && has_unseen_key_[row]);
  return is_new;
}

std::size_t OverlapCheck::count_seen(const Rows& rows) const {
  const std::vector<bool> is_new = new_rows();
  double judged = 0;
  double seen = 0;
  rows.for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows) {
      const RowFacts& facts = chunk.data->facts[row];
      if (!known_.can_tell(facts.fingerprint)) continue;
      ++judged;
      seen += is_new[facts.number] ? 0 : 1;
    }
  });
  return judged > 0 ? static_cast<std::size_t>(
                          std::round(seen / judged * static_cast<double>(rows.size())))
                    : 0;
}

Rows OverlapCheck::only_new(const Rows& rows) const {
  return rows_where(
      rows, [is_new = new_rows()](const RowFacts& facts) -> bool { return is_new[facts.number]; });
}

Rows OverlapCheck::without_evident_matches(const Rows& rows) const {
  const bool are_evident = is_beyond_chance(static_cast<double>(count_seen(rows)),
                                            static_cast<double>(rows.size()), known_);
  return are_evident ? only_new(rows) : rows;
}

Rows CheckedRows::held_out(std::string_view name, const std::string& remedy, Notes& notes) const {
  Rows unseen = overlap.without_evident_matches(rows);
  if (unseen.size() == rows.size()) return unseen;
  const std::string finding =
      fmt::format("the model may have been fitted on {} of the {} of {}",
                  with_commas(rows.size() - unseen.size()), counted(rows.size(), "row"), name);
  if (unseen.size() < fewest_new_rows)
    throw Error(Failure::usage, finding + ", so too few are held out", remedy);
  notes.caveat({Topic::held_out_rows}, finding + ", which are not scored");
  return unseen;
}

CheckedRows read_checked_rows(const Source& source, const Preprocessing& preprocessing,
                              const DataSpec& data, const OverlapCheck& overlap, RowsJob job,
                              Notes& notes) {
  CheckedRows checked{{}, overlap};
  job.make_step = [&, make_own = std::move(job.make_step)]() -> BlockStep {
    checked.overlap = overlap;  // A file that outgrows memory is read again.
    return
        [&checked, own = make_own ? make_own() : BlockStep()](const Table& table, Dataset& block) {
          if (own) own(table, block);
          return checked.overlap.add(table, block);
        };
  };
  checked.rows = read_rows(source, preprocessing, data, job, notes);
  return checked;
}

}  // namespace vnet
