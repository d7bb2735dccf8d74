#include "vnet/data/dataset/spooling.hpp"

#include <fmt/format.h>

#include "vnet/core/digest.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {
namespace {

// How the memory that the process may use is shared out. Beyond these sizes nothing gets faster.
struct SpoolSizes {
  std::size_t chunk_rows, chunks_in_a_part, buffer_bytes, sample_rows;

  SpoolSizes(const SpoolingJob& job, const Targets& targets, std::size_t record_bytes,
             std::size_t parts) {
    constexpr double largest_chunk = 64e6;
    constexpr std::size_t largest_buffer = std::size_t{1} << 20;
    // Scoring a chunk also holds a prediction for each row.
    const std::size_t row_bytes = record_bytes + 2 * sizeof(double) * targets.width();
    const double chunk_bytes =
        std::min(largest_chunk, memory_limit() / 8 / static_cast<double>(job.chunks_at_once));
    chunk_rows = std::max<std::size_t>(static_cast<std::size_t>(chunk_bytes) / row_bytes, 1);
    chunks_in_a_part = (job.rows + chunk_rows - 1) / chunk_rows;
    buffer_bytes = std::min(largest_buffer, static_cast<std::size_t>(memory_limit() / 8) /
                                                (chunks_in_a_part * parts + 1));
    sample_rows = std::clamp<std::size_t>(chunk_rows / parts, 1, 5'000);
  }
};

// One part's chunks, and a sample of its rows that stays in memory.
class PartWriter {
 public:
  PartWriter(Spool& spool, const SpoolSizes& sizes, const Dataset& example, const Targets& targets,
             std::size_t part)
      : spool_(&spool),
        sizes_(sizes),
        random_(part),
        sample_(std::make_shared<Dataset>(example.with_rows(sizes.sample_rows))),
        record_(example.record_bytes()),
        targets_(&targets),
        strata_(targets.strata()) {
    while (chunks_.size() < sizes.chunks_in_a_part) chunks_.push_back(spool.add_chunk());
  }

  void add(const Dataset& data, std::size_t row) {
    spool_->append(next_chunk(), data, row);
    ++strata_[stratum_of(*targets_, row_of(data.truth, row))];
    const auto slot =
        rows_ < sizes_.sample_rows
            ? rows_
            : static_cast<std::size_t>(random_.uniform() * static_cast<double>(rows_ + 1));
    ++rows_;
    if (slot >= sizes_.sample_rows) return;
    data.read_record(row, record_.data());
    sample_->write_record(slot, record_.data());
  }

  [[nodiscard]] SpoolPart finish(std::shared_ptr<const Spool> spool) {
    std::erase_if(chunks_, [&](std::size_t chunk) { return spool_->rows_of(chunk) == 0; });
    for (const std::size_t chunk : chunks_) spool_->flush(chunk);
    return {.spool = std::move(spool),
            .chunks = chunks_,
            .sample = {sample_, all_rows(std::min(rows_, sizes_.sample_rows))},
            .strata = strata_};
  }

 private:
  std::size_t next_chunk() {
    if (sizes_.chunks_in_a_part > 0)
      return chunks_[random_.below(static_cast<std::uint32_t>(chunks_.size()))];
    if (rows_ % sizes_.chunk_rows > 0) return chunks_.back();
    if (rows_ > 0) spool_->flush(chunks_.back());
    return chunks_.emplace_back(spool_->add_chunk());
  }

  Spool* spool_;
  SpoolSizes sizes_;
  Random random_;
  std::shared_ptr<Dataset> sample_;
  std::vector<std::byte> record_;
  const Targets* targets_;
  std::vector<std::size_t> strata_;
  std::vector<std::size_t> chunks_;
  std::size_t rows_ = 0;
};

struct EncodedBlock {
  Block block;
  UnusualValues unusual;
  Dataset data;
};

class Spooler {
 public:
  Spooler(const SpoolingJob& job, const Targets& targets)
      : job_(job), step_(job.step), targets_(targets) {}

  void add(EncodedBlock& encoded) {
    const Table& table = encoded.block.table;
    Dataset& data = encoded.data;
    if (job_.weights != nullptr) data.weights = xt::zeros<float>({table.rows, std::size_t{1}});

    unusual_.add(encoded.unusual);
    number_rows(data.facts, rows_);
    const std::vector<std::size_t> parts =
        step_ ? step_(table, data) : std::vector<std::size_t>(table.rows);
    if (!spool_) start(data);
    for (std::size_t row = 0; row < table.rows; ++row, ++rows_) {
      if (!has_targets(data.truth, row)) {
        if (without_target_++ == 0) first_without_ = table.place_of(row);
        continue;
      }
      const std::size_t to = parts[row];
      if (to >= job_.parts) continue;
      if (job_.weights != nullptr && to >= part::first_training)
        data.weights(row, 0) = job_.weights->of(table, data.truth, row);
      writers_[to].add(data, row);
      data.read_record(row, record_.data());
      digest_.add_values(record_).add_values(std::array{to});
    }
  }

  Spooled finish(const std::string& source, Notes& notes) {
    if (rows_ == 0) throw no_rows(source);
    report_missing_targets(source, {rows_, without_target_, first_without_}, notes);
    Spooled result{{}, digest_.hex(), std::move(unusual_)};
    for (PartWriter& writer : writers_) result.parts.push_back(writer.finish(spool_));
    return result;
  }

 private:
  void start(const Dataset& example) {
    const std::size_t parts = job_.parts;
    record_.resize(example.record_bytes());
    const SpoolSizes sizes(job_, targets_, record_.size(), parts);
    digest_.add(std::to_string(sizes.chunk_rows));
    spool_ = std::make_shared<Spool>(sizes.buffer_bytes, job_.share);
    for (std::size_t part = 0; part < parts; ++part)
      writers_.emplace_back(*spool_, sizes, example, targets_, part);
  }

  const SpoolingJob& job_;
  BlockStep step_;
  const Targets& targets_;
  std::shared_ptr<Spool> spool_;
  std::vector<PartWriter> writers_;
  std::vector<std::byte> record_;
  Digest digest_;
  UnusualValues unusual_;
  std::size_t rows_ = 0;
  std::size_t without_target_ = 0;
  std::string first_without_;
};

}  // namespace

Spooled spool_rows(ScoringReader& reader, const SpoolingJob& job, Notes& notes) {
  Spooler spooler(job, reader.encoder().preprocessing().targets);
  std::vector<EncodedBlock> blocks(threads_for_streaming(job.threads));
  const auto encode = [&](std::size_t worker) {
    EncodedBlock& own = blocks[worker];
    own.unusual = reader.finish(own.block);
    own.data = encode_rows(own.block.table, reader.encoder(), 1);
    own.data.facts = facts_of(own.block.table, reader.encoder().preprocessing().case_sensitive, 1);
  };
  run_in_order(blocks.size(),
               {[&](std::size_t worker) { return reader.take(blocks[worker].block); }, encode,
                [&](std::size_t worker) { spooler.add(blocks[worker]); }});
  notes.notice({Topic::resources},
               fmt::format("{} does not fit in memory, so its rows are kept in {} during the run",
                           reader.heading().source, os::scratch_folder().string()));
  return spooler.finish(reader.heading().source, notes);
}

void require_second_reading(const Source& source, const TooMuchData& refusal) {
  if (!source.is_pipe()) return;
  throw Error(Failure::resources, refusal.what(),
              "save the data to a file, from which vnet can work in less memory");
}

Rows read_rows(const Source& source, const Preprocessing& preprocessing, const DataSpec& data,
               const RowsJob& job, Notes& notes) {
  const auto make_step = [&] { return job.make_step ? job.make_step() : BlockStep(); };
  try {
    ScoringReader reader(source, Encoder(preprocessing), data, job.wanted, notes);
    const Table table = reader.read_all(job.threads, notes);
    // The training file, of which only a share is scored, has nothing unusual to tell.
    if (!job.wanted.split_column)
      reader.encoder().find_unusual(table).report(table.source, preprocessing, notes);
    const auto encoded =
        std::make_shared<Dataset>(encode_rows(table, reader.encoder(), job.threads));
    encoded->facts = facts_of(table, preprocessing.case_sensitive, job.threads);
    RowList rows = rows_with_targets(table, encoded->truth, notes);
    if (const BlockStep step = make_step()) {
      const std::vector<std::size_t> parts = step(table, *encoded);
      std::erase_if(rows, [&](std::uint32_t row) { return parts[row] != 0; });
    }
    return {encoded, std::move(rows)};
  } catch (const TooMuchData& refusal) {
    require_second_reading(source, refusal);
  }

  ScoringReader reader(source, Encoder(preprocessing), data, job.wanted, notes);
  const Spooled spooled = spool_rows(reader, {.threads = job.threads, .step = make_step()}, notes);
  if (!job.wanted.split_column)
    spooled.unusual.report(reader.heading().source, preprocessing, notes);
  return spooled.rows(0);
}

}  // namespace vnet
