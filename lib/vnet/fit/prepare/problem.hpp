#pragma once

#include <memory>
#include <string>

#include "vnet/data/schema/training_table.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// A training file that is read once for several runs, which must choose the same columns.
using SharedTable = std::shared_ptr<const TrainingTable>;

/// The rows to learn from, and what is to be learned.
struct Problem {
  SharedTable table;
  Targets targets;
  std::string task_reason;  ///< Why the task is what it is.
  DataSpec data;            ///< The request's, with what the table and the targets have settled.
};

struct ReadJob {
  Source source;
  SharedTable earlier;  ///< Used in place of the source, if it suits.
  Extent extent;
  std::size_t threads;
};

/// Infers the kinds of the columns, and the targets.
[[nodiscard]] Problem read_problem(const Spec& request, const ReadJob& job, Notes& notes);

/// Takes both from a model that training starts from.
[[nodiscard]] Problem read_problem_of(const ModelData& model, const Spec& request,
                                      const ReadJob& job, Notes& notes);

}  // namespace vnet
