#pragma once

#include <string>

#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/predict/prediction.hpp"

#include "support/scratch.hpp"

// Files given as text, taken through the library. All need a Scratch folder.
namespace vnet::test {

/// A header `size,count,colour,y` and 24 rows, such as `1.5,7,red,no`.
[[nodiscard]] std::string clean_table();

/// A header `x;z;y` and 24 rows, with the cells of `x` taken in turn from the list.
[[nodiscard]] std::string table_with(const Words& cells);

[[nodiscard]] std::string idx_bytes(char type, const std::vector<std::uint32_t>& sizes,
                                    std::string_view elements);

struct Planned : Prepared {
  std::string notices;
  std::string warnings;

  [[nodiscard]] const Feature& feature(const std::string& name) const;
  [[nodiscard]] Words feature_names() const;
  /// A column of the network's inputs, for every row of the file.
  [[nodiscard]] std::vector<float> input(std::size_t column) const;
};

/// Writes data.csv and plans a small run on it, with the target `y` and `--set` assignments.
[[nodiscard]] Planned plan_for(const std::string& file, const Words& assignments = {});
[[nodiscard]] Model model_for(const std::string& file, const Words& assignments = {});
[[nodiscard]] std::string model_bytes_for(const std::string& file, const Words& assignments = {});

struct Predicted {
  std::string text;
  std::string warnings;
};

/// Writes new.csv and predicts for it, with probabilities if the model has classes.
[[nodiscard]] Predicted predict_for(const Model& model, const std::string& file,
                                    PredictionJob job = {});

}  // namespace vnet::test
