#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "vnet/data/features/output_frames.hpp"
#include "vnet/use/export/c_source.hpp"
#include "vnet/use/export/stages.hpp"

// The parts of a model's C header.
namespace vnet {

/// The flash that the spellings of categories take.
struct CSpellingBytes {
  std::size_t arrays = 0;  ///< The source's `array_bytes` include these.
  std::size_t texts = 0;
};

/// Adds the counts and names of the raw inputs, and the functions `@encode` and `@unusual`.
[[nodiscard]] CSpellingBytes add_c_features(CSource& source, const ModelData& model);

/// Gives an expression for a feature's number or code.
using CFeatureValue = std::function<std::string(std::size_t feature)>;
/// Adds the data and the routines of the block `Past`, and returns the statements that encode it.
/// Only `raw` leaves a missing number NAN.
[[nodiscard]] std::string add_c_past(CSource& source, const Panel& panel,
                                     const CFeatureValue& filled, const CFeatureValue& raw);
/// Expressions for an output's baseline and spread, from the inputs in `x`.
[[nodiscard]] std::pair<std::string, std::string> c_frame_of(const OutputFrames& frames,
                                                             std::size_t output);

/// Defines the stages' data and a function `name(const float *x, float *sum)`, which adds their
/// outputs for `x` to `sum`. Returns how many floats of stack that takes.
std::size_t add_c_function(CSource& source, const std::string& name, const Stages& stages,
                           std::size_t inputs);

/// A statement that applies the activation to the first `count` floats of `buffer`.
[[nodiscard]] std::string c_activation(Activation activation, const std::string& buffer,
                                       std::size_t count);

/// Statements that turn a regression network's outputs in `y` into `outputs`.
[[nodiscard]] std::vector<std::string> c_value_lines(const CSource& source, const Targets& targets);

/// Defines `@predict_interval`, after `@predict`, for a model that has intervals.
void add_c_intervals(CSource& source, const ModelData& model);

}  // namespace vnet
