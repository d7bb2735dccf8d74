#include "vnet/data/dataset/spool.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "vnet/core/system/file.hpp"

namespace vnet {
namespace {

Error spool_error(int cause) {
  return {
      Failure::file,
      fmt::format("cannot keep the encoded rows in {}: {}", os::scratch_folder().string(),
                  std::generic_category().message(cause)),
      "set TMPDIR to a folder on a disk with room for about four bytes for each input of each row"};
}

class RowsOnDisk final : public Rows::Store {
 public:
  RowsOnDisk(SpoolPart part, Ranks& ranks) : part_(std::move(part)), ranks_(&ranks) {
    for (const std::size_t chunk : part_.chunks) sizes_.push_back(part_.spool->rows_of(chunk));
  }

  [[nodiscard]] std::span<const std::size_t> chunk_sizes() const override { return sizes_; }
  [[nodiscard]] Chunk load(std::size_t chunk) const override {
    const auto data =
        std::make_shared<const Dataset>(part_.spool->load(part_.chunks[chunk], *part_.sample.data));
    return {data, all_rows(data->rows())};
  }
  void prefetch(std::size_t chunk) const override { part_.spool->prefetch(part_.chunks[chunk]); }
  [[nodiscard]] const Chunk& sample() const override { return part_.sample; }
  [[nodiscard]] bool is_resident() const override { return false; }
  [[nodiscard]] std::vector<std::size_t> count_strata(const Targets& /*targets*/) const override {
    return part_.strata;
  }
  [[nodiscard]] Ranks& ranks() const override { return *ranks_; }
  // The spool holds only this rank's share already.
  [[nodiscard]] Rows shared_out(Ranks& ranks) const override {
    return Rows(std::make_shared<RowsOnDisk>(part_, ranks));
  }

 private:
  SpoolPart part_;
  Ranks* ranks_;
  std::vector<std::size_t> sizes_;
};

}  // namespace

Rows rows_of(std::span<const SpoolPart> parts) {
  SpoolPart all = parts.front();
  for (const SpoolPart& part : parts.subspan(1)) {
    all.chunks.insert(all.chunks.end(), part.chunks.begin(), part.chunks.end());
    std::ranges::transform(all.strata, part.strata, all.strata.begin(), std::plus{});
  }
  return Rows(std::make_shared<RowsOnDisk>(std::move(all), alone()));
}

Spool::Spool(std::size_t buffer_bytes, Share share)
    : buffer_bytes_(buffer_bytes),
      share_(share),
      file_(os::File::temporary_in(os::scratch_folder())) {
  if (!file_) throw spool_error(errno);
}

std::size_t Spool::add_chunk() {
  chunks_.emplace_back();
  return chunks_.size() - 1;
}

void Spool::append(std::size_t chunk, const Dataset& data, std::size_t row) {
  if (!share_.owns(chunks_[chunk].rows++)) return;
  std::vector<std::byte>& buffer = chunks_[chunk].buffer;
  const std::size_t bytes = data.record_bytes();
  if (buffer.size() + bytes > buffer_bytes_) flush(chunk);
  buffer.reserve(buffer_bytes_);
  buffer.resize(buffer.size() + bytes);
  data.read_record(row, &buffer[buffer.size() - bytes]);
}

void Spool::flush(std::size_t chunk) {
  std::vector<std::byte> buffer = std::exchange(chunks_[chunk].buffer, {});
  if (buffer.empty()) return;
  if (!file_.write_at(end_, buffer)) throw spool_error(errno);
  chunks_[chunk].extents.push_back({end_, buffer.size()});
  end_ += buffer.size();
}

Dataset Spool::load(std::size_t chunk, const Dataset& example) const {
  Dataset data = example.with_rows(share_.owned_below(rows_of(chunk)));
  const std::size_t record = data.record_bytes();
  std::vector<std::byte> buffer;
  std::size_t row = 0;
  for (const auto& [offset, bytes] : chunks_[chunk].extents) {
    buffer.resize(bytes);
    if (!file_.read_at(offset, buffer)) throw spool_error(errno);
    for (std::size_t at = 0; at < bytes; at += record) data.write_record(row++, &buffer[at]);
  }
  return data;
}

void Spool::prefetch(std::size_t chunk) const {
  for (const auto& [offset, bytes] : chunks_[chunk].extents) file_.prefetch(offset, bytes);
}

}  // namespace vnet
