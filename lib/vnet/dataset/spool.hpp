#pragma once

#include <cstddef>
#include <vector>

#include "vnet/core/files.hpp"
#include "vnet/dataset/dataset.hpp"

namespace vnet {

/// Encoded rows on disk, in chunks that can grow in any order and are loaded whole. The file, in
/// TMPDIR or /var/tmp, has no name, so the system removes it however the process ends.
class Spool {
 public:
  /// Of each chunk, only the rows that this rank owns are kept. `buffer_bytes` is for each chunk.
  Spool(std::size_t buffer_bytes, const Ranks& ranks);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  [[nodiscard]] std::size_t add_chunk();
  void append(std::size_t chunk, const Dataset& data, std::size_t row);
  /// Writes what the chunk has buffered, and frees that memory.
  void flush(std::size_t chunk);

  /// On all ranks together.
  [[nodiscard]] std::size_t rows_of(std::size_t chunk) const { return chunks_[chunk].rows; }
  /// A flushed chunk. `example` has the columns of the rows that were appended.
  [[nodiscard]] Dataset load(std::size_t chunk, const Dataset& example) const;
  void expect(std::size_t chunk) const;

  [[nodiscard]] static Path folder();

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
  const Ranks* ranks_;
  int descriptor_;
  std::size_t end_ = 0;
  std::vector<Stored> chunks_;
};

}  // namespace vnet
