#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// All that the default recipes look at.
struct TableOutline {
  /// Fewer rows than this cannot fill bins, and their folds are too small to choose an epoch.
  static constexpr std::size_t fewest_rows_of_a_table = 50;

  /// Whether the folds of so few rows tell settings apart only roughly.
  [[nodiscard]] static constexpr bool is_small(std::size_t rows) { return rows < 1'000; }

  TableOutline(const Table& table, const Targets& targets, const Spec& spec,
               std::size_t training_rows);

  std::size_t rows;
  std::size_t numbers = 0;
  std::size_t categories = 0;
  std::size_t elements = 0;  ///< It counts those of all vectors, which are not among the numbers.
  std::size_t tags = 0;
  std::size_t levels = 0;  ///< It counts those of all categories and codes, roughly.
  bool is_images;
  bool reconstructs;
  bool has_many_units;  ///< Whether `data.split` leaves enough groups or times to try settings on.
  bool fits_in_memory;
  bool is_monotone;
  bool is_split_by_time = false;
  bool may_use_muon = true;
  bool has_past = false;  ///< Each row then counts once for each of its origins.
  /// Classes that are told from many numbers alone, as in signals and shapes, lie along mixtures of
  /// them. There a function of each number by itself only fits noise.
  bool mixes_numbers = false;
  /// Of the last layers and the loss that the targets needs.
  NetworkEnd end;
  LossOptions loss;
  bool has_trends;  ///< Whether a network with an Embedding gets them.

  // What the recipes do differently for each task.
  std::size_t bins = 0;
  int embedding_rate_factor = 1;
  const char* stopping_metric = "val_loss";
  std::size_t epochs_for_few_rows = 0;

  [[nodiscard]] bool has_few_rows() const { return rows < fewest_rows_of_a_table; }
  [[nodiscard]] bool is_table() const { return !is_images && !reconstructs && !has_few_rows(); }
  /// A few elements are learned best as any other numbers are.
  [[nodiscard]] bool has_long_vectors() const { return elements >= 64; }
  /// An Embedding would then only copy its inputs.
  [[nodiscard]] bool has_only_lists() const { return numbers + categories == 0; }
  /// GELU dips below zero, so it cannot keep an order.
  [[nodiscard]] const char* smooth_activation() const { return is_monotone ? "ELU" : "GELU"; }
  [[nodiscard]] double root() const { return std::sqrt(static_cast<double>(rows)); }
  /// The first dense layer grows with the embedding, so many numbers get a narrower one.
  [[nodiscard]] std::size_t number_width(std::size_t most) const;
  [[nodiscard]] std::size_t batch_size() const {
    return std::bit_floor(within(1.7 * root(), 32, 512));
  }
  [[nodiscard]] std::size_t folds() const { return rows < 10'000 ? 8 : 5; }

  [[nodiscard]] static std::size_t within(double value, double low, double high) {
    return static_cast<std::size_t>(std::clamp(value, low, high));
  }
};

[[nodiscard]] Json dense_layer(std::size_t width, const char* init);
/// Appends the layers that give the outputs.
void add_output_layers(Json& layers, const NetworkEnd& end);

}  // namespace vnet
