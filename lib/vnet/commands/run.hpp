#pragma once

#include "vnet/commands/commands.hpp"
#include "vnet/commands/file_uses.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/use/evaluate/importance.hpp"
#include "vnet/use/forecast/history.hpp"

namespace vnet::commands {

/// What every command does around its own work: it guards the files, judges the gates, keeps the
/// JUnit file true, and adds the findings to the result.
class Run {
 public:
  /// The request and the caller must outlive it.
  Run(const char* command, const BaseRequest& request, Caller& caller);

  /// Must learn all that the work will read and write, before `perform`.
  [[nodiscard]] FileUses& files() { return files_; }
  /// Refuses a number of the request that is not from `least` to `most`. `wanted` says that in
  /// words.
  void require_within(const char* flag, std::optional<double> value, double least, double most,
                      const char* wanted) const;
  /// Does the work, if the files and the device allow it.
  [[nodiscard]] Result perform(const std::function<Result()>& work);

  /// For a command that scores one kind of rows, whose prefix is `own`: the request's gates, and
  /// those of the config's that are about no other rows.
  [[nodiscard]] std::vector<Requirement> held_out_gates(std::vector<Requirement> of_config,
                                                        std::string_view own) const;
  /// In a strict run, adds a verdict on the warnings so far.
  void judge_warnings();
  /// Takes the gates' verdicts, judges the warnings, and writes the JUnit file.
  void conclude(std::vector<Verdict> verdicts);
  [[nodiscard]] std::span<const Verdict> verdicts() const { return verdicts_; }
  [[nodiscard]] bool passed() const { return std::ranges::all_of(verdicts_, &Verdict::passed); }

  /// Measures the columns for a report. The result's JSON lists them too.
  [[nodiscard]] const Importances& importances(Runner& runner, const Rows& rows);

 private:
  const char* command_;
  const BaseRequest& request_;
  Caller& caller_;
  FileUses files_;
  bool has_gates_ = false;
  std::vector<Verdict> verdicts_;
  std::optional<Importances> importances_;
};

/// The run of a command that starts from a trained model.
class ModelRun : public Run {
 public:
  ModelRun(const char* command, const ModelRequest& request, Caller& caller);

  /// The request's config, which says how files are read. It is not the model's own.
  [[nodiscard]] const Spec& spec() const { return spec_; }
  /// Empty for a model in memory.
  [[nodiscard]] const Path& weights() const { return weights_; }
  [[nodiscard]] std::string model_name() const;
  /// The rows to work on: the request's, or else the `fallback`. Throws `if_none` without either.
  [[nodiscard]] Source source(const Error& if_none, const std::optional<Source>& fallback = {});
  /// Refuses a model that contradicts what the request sets.
  [[nodiscard]] Model load(Record record = Record::read) const;
  /// The same, but the file may also be a checkpoint, which gives its best weights so far.
  [[nodiscard]] ModelData load_even_unfinished(Notes& notes) const;
  /// The model after it has taken in the request's history, if that has any.
  [[nodiscard]] std::optional<History> history_for(const ModelData& model, Caller& caller) const;
  /// The request's, which must suit the model, or else the model's own.
  [[nodiscard]] double threshold_for(const ModelData& model) const;

 private:
  const ModelRequest& model_request_;
  Spec spec_;
  Path weights_;
};

}  // namespace vnet::commands
