// Prints the seconds for one row in the C library, in the C export and in CatBoost's C++ export.
// features.py writes both exports and then compiles this, so it is not part of the build.

#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <vector>

#include "vnet/vnet.h"

#include "exported.h"
#include "trees.cpp"

namespace {

volatile double sink = 0;

template <class Predict>
void print_seconds(const std::vector<double>& numbers, const Predict& predict) {
  const std::size_t rows = numbers.size() / EXPORTED_NUMBERS;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t row = 0; row < rows; ++row) sink = predict(&numbers[row * EXPORTED_NUMBERS]);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("%g\n", time.count() / static_cast<double>(rows));
}

}  // namespace

int main(int argc, char** argv) {
  vnet_model* model = nullptr;
  vnet_predictor* predictor = nullptr;
  if (argc != 3 || vnet_model_load(argv[1], &model) != VNET_OK ||
      vnet_predictor_create(model, 1, &predictor) != VNET_OK)
    return 1;
  std::ifstream file(argv[2]);
  const std::vector<double> numbers{std::istream_iterator<double>(file), {}};

  double outputs[EXPORTED_OUTPUTS];
  bool has_failed = false;
  print_seconds(numbers, [&](const double* row) {
    has_failed |= vnet_predictor_predict(predictor, row, EXPORTED_NUMBERS, outputs,
                                         EXPORTED_OUTPUTS, nullptr) != VNET_OK;
    return outputs[0];
  });
  print_seconds(numbers, [&](const double* row) {
    exported_predict(row, nullptr, outputs);
    return outputs[0];
  });
  print_seconds(numbers, [](const double* row) {
    return ApplyCatboostModel(std::vector<float>(row, row + EXPORTED_NUMBERS));
  });
  return has_failed ? 1 : 0;
}
