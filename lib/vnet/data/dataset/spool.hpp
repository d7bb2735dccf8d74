#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "vnet/core/files.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/rows.hpp"

namespace vnet {

/// Encoded rows on disk, in chunks that can grow in any order and are loaded whole. The system
/// removes their file however the process ends.
class Spool {
 public:
  /// Of each chunk, only the rows of `share` are kept. `buffer_bytes` is for each chunk.
  Spool(std::size_t buffer_bytes, Share share);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  [[nodiscard]] std::size_t add_chunk();
  void append(std::size_t chunk, const Dataset& data, std::size_t row);
  /// Writes what the chunk has buffered, and frees that memory.
  void flush(std::size_t chunk);

  /// Counts the rows of all shards together.
  [[nodiscard]] std::size_t rows_of(std::size_t chunk) const { return chunks_[chunk].rows; }
  /// Loads a flushed chunk. `example` has the columns of the rows that were appended.
  [[nodiscard]] Dataset load(std::size_t chunk, const Dataset& example) const;
  void prefetch(std::size_t chunk) const;

 private:
  struct Extent {
    std::size_t offset, bytes;
  };
  struct Stored {
    std::size_t rows = 0;
    std::vector<Extent> extents;
    std::vector<std::byte> buffer;
  };

  std::size_t buffer_bytes_;
  Share share_;
  os::File file_;
  std::size_t end_ = 0;
  std::vector<Stored> chunks_;
};

/// Some of a spool's chunks, with what is known of their rows without loading them.
struct SpoolPart {
  std::shared_ptr<const Spool> spool;
  std::vector<std::size_t> chunks;
  Chunk sample;
  std::vector<std::size_t> strata;  ///< This counts the rows of each stratum.
};

/// Joins parts of one spool into one set of rows. The first lends its sample.
[[nodiscard]] Rows rows_of(std::span<const SpoolPart> parts);

}  // namespace vnet
