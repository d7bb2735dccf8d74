#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/train/scorer.hpp"

namespace vnet {

struct PredictionStyle {
  enum class Format : std::uint8_t { csv, jsonl };

  Format format = Format::csv;
  bool probabilities = false;
  bool escape_formulas = true;
  bool escape_controls = false;  ///< For a terminal.
  double threshold = 0.5;
};

/// Text, and how many of its cells got an apostrophe so that no spreadsheet runs them.
struct PredictionText {
  std::string text;
  std::size_t escaped = 0;
};

/// Turns predictions into rows of output. Several threads may share one.
class PredictionFormat {
 public:
  /// `objective` must outlive it.
  PredictionFormat(const Objective& objective, std::vector<std::string> kept,
                   const PredictionStyle& style);

  [[nodiscard]] PredictionText header() const;
  /// `kept` has the kept cells, row by row.
  void append_rows(const Predictions& predictions, std::span<const std::string> kept,
                   PredictionText& out) const;

 private:
  void append_text(std::string_view text, PredictionText& out) const;
  void append_number(double value, bool as_float, std::string& out) const;

  const Objective* objective_;
  PredictionStyle style_;
  std::size_t kept_;
  std::vector<std::string> names_;
  std::vector<std::string> leads_;  // what stands before each column's value
  std::vector<PredictionText> labels_;
};

}  // namespace vnet
