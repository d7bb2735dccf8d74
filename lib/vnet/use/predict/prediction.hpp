#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/table/type_inference.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/use/predict/prediction_format.hpp"

namespace vnet {

struct PredictionJob {
  Source source{};
  DataSpec data{};
  std::vector<std::string> keep{};
  BadCells bad_cells = BadCells::error;
  PredictionStyle style{};
  std::optional<double> interval{};  ///< Its level.
  bool flags_unusual = false;
  bool has_derivatives = false;
  std::optional<std::string> differentiated{};  ///< The class or the target, if it is named.
  bool has_hidden = false;
  bool keeps_going = false;  ///< Answers a bad line of JSON with its error.
};

/// Streams a file through a model in constant memory: each thread takes a block of rows from text
/// to text, and `write` gets the blocks in order. Returns the number of rows.
std::size_t predict(const ModelData& model, const PredictionJob& job, const Device& device,
                    const std::function<void(std::string_view)>& write, Notes& notes);

}  // namespace vnet
