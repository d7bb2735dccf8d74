#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

/// A learned vector for each number and each column of many categories. A number's vector is
/// piecewise linear in it: each bin has a step, and the steps up to the value are added up.
/// The preprocessing finds the bins and the categories, so this is always the first layer.
class Embedding final : public Layer {
 public:
  struct Options {
    std::size_t number_width = 0;
    std::size_t category_width = 0;
    float rate_factor = 1;
    bool trainable = true;
    bool is_sparse = false;
    bool passes_target_encodings = true;
    bool takes_unsquashed = false;
  };

  explicit Embedding(const Options& options) : options_(options) {}

  [[nodiscard]] std::string type() const override { return "Embedding"; }
  Signal lower(Program& program, const Signal& input) override;

  /// One for each input.
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }

 protected:
  std::size_t configure(const Site& site) override;

 private:
  Parameter* declare_table(const Site& site, Route::Kind kind, std::size_t entries);

  Options options_;
  std::vector<Route> routes_;
  Parameter* steps_ = nullptr;
  Parameter* categories_ = nullptr;
};

}  // namespace vnet
