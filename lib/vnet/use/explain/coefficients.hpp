#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vnet/model/model_data.hpp"

namespace vnet {

/// A linear model in the units of its file. It gives a target, or the logits of classes.
struct Coefficients {
  struct Term {
    std::string column;
    /// A category, a mark or a code, or the empty text for a gap. A number has none.
    std::optional<std::string> level;
    std::vector<double> values;  ///< There is one for each output.
  };

  std::vector<std::string> outputs;  ///< Two classes have one, the log odds of the positive.
  std::vector<double> intercepts;
  std::vector<Term> terms;
};

/// Is empty unless every member is linear in the numbers and the categories of the file.
[[nodiscard]] std::optional<Coefficients> coefficients_of(const ModelData& model);

}  // namespace vnet
