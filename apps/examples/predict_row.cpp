// Loads a model of data/penguins.csv, and predicts from raw values.

#include <iostream>

#include "vnet/vnet.hpp"

int main(int argc, char** argv) try {
  const vnet::Predictor predictor(vnet::Model::load(argc > 1 ? argv[1] : "model.safetensors"));
  const auto prediction = predictor.predict({{"island", "Biscoe"},
                                             {"bill_length_mm", 47.5},
                                             {"bill_depth_mm", 14.2},
                                             {"flipper_length_mm", 217},
                                             {"body_mass_g", 5100},
                                             {"sex", "NA"},
                                             {"year", 2008}});
  std::cout << prediction.label << '\n';
} catch (const vnet::Error& error) {
  std::cerr << error.what() << "\n  hint: " << error.hint() << '\n';
  return static_cast<int>(error.failure());
}
