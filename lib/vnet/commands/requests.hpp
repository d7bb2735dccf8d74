#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vnet/core/direction.hpp"
#include "vnet/core/files.hpp"
#include "vnet/data/table/type_inference.hpp"
#include "vnet/model/c_precision.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/predict/row_format.hpp"

// What a command is asked to do. A member without a comment means what the flag of its name does in
// docs/commands.md, and a command reads only those for which it has a flag.
namespace vnet::commands {

struct BaseRequest {
  std::optional<Path> config;
  std::optional<std::string> config_json;  ///< A config's text, in place of its file.
  std::vector<std::string> set, require;
  std::optional<Path> data, labels;
  const DataColumns* columns = nullptr;  ///< Rows in memory, in place of `data`.
  std::optional<Path> output, report, junit;
  bool strict = false;
};

/// For the commands that start from a config and its rows.
struct ConfigRequest : BaseRequest {
  std::vector<std::string> target, ignore, text;
  std::optional<std::string> task, seed, epochs,
      horizon;  ///< The config's own checks judge these texts.
  bool fast = false;
};

struct CvRequest : ConfigRequest {
  std::size_t folds = 5;
};

/// For the commands that search for a model, and can be stopped and resumed.
struct SearchRequest : ConfigRequest {
  bool saves_model = true;  ///< If false, only the result has the model.
  std::optional<double> time_budget;
  std::optional<Path> checkpoint;
  double checkpoint_every = 60;
  bool resume = false;
};

struct TrainRequest : SearchRequest {
  const DataColumns* validation_columns = nullptr;  ///< Rows in place of `data.validation`.
  std::optional<Path> log, out_of_fold;
};

struct TuneRequest : SearchRequest {
  std::size_t trials = 20;
  std::optional<std::string> metric;
};

/// For the commands that start from a trained model.
struct ModelRequest : BaseRequest {
  std::optional<Path> weights;
  std::optional<Model> model;  ///< A model in memory, in place of `weights`.
  std::optional<double> threshold, interval;
  std::optional<Path> history;
  const DataColumns* history_columns = nullptr;  ///< Rows in memory, in place of `history`.
};

struct EvalRequest : ModelRequest {
  std::vector<std::string> by;
  bool admits_unknown_labels = false;  ///< Whether a label that training never saw is a mistake.
  std::optional<Path> baseline;
  std::optional<Model> baseline_model;  ///< A model in memory, in place of `baseline`.
  std::optional<std::string> weight;  ///< The rows' weights, in place of the model's `data.weight`.
  std::optional<std::string> metric;
  double tolerance = 0;
};

/// For the commands that answer each row with a line.
struct RowsRequest : ModelRequest {
  std::vector<std::string> keep;
  std::optional<RowStyle::Format> format;
  BadCells bad_cells = BadCells::error;
  bool probabilities = false, keep_going = false, no_escape = false;
  std::optional<std::string> output_name;  ///< The class or the target that `--class` names.
};

struct PredictRequest : RowsRequest {
  bool flag_unusual = false, derivatives = false, hidden = false;
};

struct ForecastRequest : RowsRequest {
  std::optional<std::size_t> horizon;
};

struct ExplainRequest : RowsRequest {
  std::size_t top = 0;
  Direction direction = Direction::free;
  bool summary = false;
  std::optional<Path> background;
  std::optional<std::size_t> samples;
};

struct DriftRequest : ModelRequest {
  std::vector<std::string> ignore;
};

/// Without an `output`, only the result has the small model.
struct ShrinkRequest : ModelRequest {
  std::size_t size = 0;
  CPrecision precision = CPrecision::int8;
  bool holds_out = true;  ///< If false, all rows serve the distillation, and none is scored.
};

struct ExportRequest : ModelRequest {
  std::optional<CPrecision> precision;
  std::optional<std::string> name;
};

}  // namespace vnet::commands
