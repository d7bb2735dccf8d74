#pragma once

#include <nlohmann/json.hpp>

#include <map>

#include "vnet/data/dataset/rows.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/model.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/use/inference.hpp"
#include "vnet/vnet.h"

namespace vnet::c {

/// Holds values row after row.
struct Matrix {
  std::size_t columns = 1;
  std::vector<double> values{};
};

/// Holds all that a command gives its caller.
struct Outcome {
  Json json = Json::object();
  std::map<std::string, Matrix> arrays{};
  std::vector<Verdict> verdicts{};
  std::optional<Model> model{};
  Rows importance_rows{};
};

}  // namespace vnet::c

// NOLINTBEGIN(readability-identifier-naming): these are the names that C sees

struct vnet_table {
  vnet::DataColumns columns;
};

struct vnet_model {
  explicit vnet_model(vnet::Model own, vnet::Rows rows = {})
      : model(std::move(own)), inference(model.data()), importance_rows(std::move(rows)) {}

  vnet::Model model;
  /// This is kept, since making a runner takes longer than scoring a row. It has its own lock.
  mutable vnet::Inference inference;
  /// A few encoded rows of its training let importances wait until someone asks for them.
  vnet::Rows importance_rows;
};

struct vnet_result {
  /// Completes the outcome's JSON with what was noted.
  vnet_result(vnet::c::Outcome own, const vnet::Notes& notes);

  vnet::c::Outcome outcome;
  std::string json;
};

// NOLINTEND(readability-identifier-naming)
