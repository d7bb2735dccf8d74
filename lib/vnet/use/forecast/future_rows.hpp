#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/data/features/encoder.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// The rows that a model's series will have: their keys, their times, what never changes, and the
/// values that a file gives for all other columns.
class FutureRows {
 public:
  struct Job {
    std::optional<std::size_t>
        horizon;  ///< By default it is as far as the file goes, or the model's.
    std::optional<Source> source;
    const DataSpec& data;
    std::size_t threads;
  };

  /// The preprocessing must have a panel, and outlive it.
  FutureRows(const Preprocessing& preprocessing, const Job& job, Notes& notes);

  /// The steps follow the last one of any series. A slot that no series ever had is skipped, as the
  /// weekends of a market are.
  [[nodiscard]] const std::vector<double>& steps() const { return steps_; }

  /// Writes a row as `Encoder::encode_row` takes it. Refuses one that the file lacks.
  void fill(std::size_t series, double step, std::span<double> values,
            std::span<std::string> texts) const;

 private:
  void read(const Source& source, const Job& job, Notes& notes);
  [[nodiscard]] std::vector<double> place_of(std::span<const double> values, double step) const;

  const Preprocessing* preprocessing_;
  const Panel* panel_;
  std::vector<double> steps_;
  std::vector<std::size_t> varying_;
  std::vector<SeriesKey> given_keys_;  // A file without some key holds for all values of it.
  Table table_;
  std::vector<std::vector<double>> given_;  // Each feature that the file has gets its values.
  std::vector<const Column*> columns_;      // It also gets its column.
  std::map<std::vector<double>, std::size_t> rows_;  // The file's rows go by their step and keys.
};

/// A value of a key or of the time, as a file would hold it.
[[nodiscard]] std::string cell_text(const Feature& feature, double value);
/// Names a series by its keys, as in `shop a, product 7`.
[[nodiscard]] std::string series_name(const Preprocessing& preprocessing, std::size_t series);

}  // namespace vnet
