#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/image_shape.hpp"
#include "vnet/core/row_list.hpp"

namespace vnet {

/// Rows as a network takes them.
struct Samples {
  Array inputs;                    ///< Empty if there are pixels.
  std::shared_ptr<Pixels> pixels;  ///< Inputs of `pixel / divisor`.
  float divisor = 1;
  Array targets;                   ///< What the loss compares with.
  bool has_class_indices = false;  ///< As its targets, in one column.
  Array weights;                   ///< (rows, 1), or empty if all rows count alike.
  ImageShape image{};              ///< It is empty unless the source has stated it.

  [[nodiscard]] std::size_t rows() const { return pixels ? pixels->shape(0) : inputs.shape(0); }
  [[nodiscard]] std::size_t width() const { return pixels ? pixels->shape(1) : inputs.shape(1); }
};

class Ranks;

/// The samples that a network trains on, in chunks that are in memory one at a time.
struct Feed {
  /// Of each chunk, a rank holds the rows at the positions that it owns.
  struct Chunk {
    std::shared_ptr<const Samples> data;
    RowList rows;
  };

  std::vector<std::size_t> chunk_sizes;  ///< On all ranks together.
  std::function<Chunk(std::size_t)> load;
  std::function<void(std::size_t)> prefetch;  ///< Starts to fetch a chunk that will soon be loaded.
  std::shared_ptr<const Samples> example;     ///< Has the parts that every chunk has.
  bool is_resident;                           ///< Whether the example is the only chunk's data.
  Ranks* ranks;

  /// The inputs that one cell of a table has become.
  struct Cell {
    std::size_t first, width;
  };
  std::vector<Cell> cells{};  ///< Those that may be swapped. If it is empty, each input is one.
};

}  // namespace vnet
