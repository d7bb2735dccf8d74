// The only file that knows CLI11.

#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/use/export/c_precision.hpp"

namespace vnet::app {
namespace {

class CommandLine {
 public:
  explicit CommandLine(Arguments& arguments) : to_(arguments) {
    app_.set_version_flag("--version", "vnet " VNET_VERSION);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(28);
    app_.footer(
        "A first command:\n  vnet train --data houses.csv --target price --set "
        "data.validation=0.2\n\n"
        "Exit codes: 0 done, 1 a gate failed, 2 wrong usage or config, 3 a bad file,\n"
        "4 training diverged, 5 out of memory or no such back end, 130 and 143 interrupted.");
    add_train();
    add_eval();
    add_predict();
    add_explain();
    add_drift();
    add_command("inspect", run_inspect,
                "Show the layers, features and classes of a model or a checkpoint",
                "mlp.safetensors");
    current_->add_option("model,--weights", to_.weights, "The model")
        ->type_name("FILE")
        ->required();
    add_command("init", run_init, "Print the full config that train would choose",
                "--data houses.csv --target price --output mlp.json");
    add_config_flags();
    file("--output", to_.output, "Write it here, with paths relative to this file");
    add_backend();
    add_command("check", run_check, "Check a config and its data without training",
                "--config mlp.json");
    add_config_flags();
    add_strict();
    add_cv();
    add_tune();
    add_shrink();
    add_export();
    add_command("schema", run_schema, "Print the JSON Schema of configs, for editors",
                "> vnet.schema.json");
  }

  Command parse(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return nullptr;
    } catch (const CLI::ExtrasError&) {
      throw unknown_word(app_.remaining(true).front());
    } catch (const CLI::ParseError& error) {
      throw Error(Failure::usage, error.what(), help_hint());
    }
    if (app_.get_subcommands().empty()) {
      app_.exit(CLI::CallForHelp());
      return nullptr;
    }
    to_.device.backend = backend_names.parse(backend_);
    const CLI::Option* const data = app_.get_subcommands().front()->get_option_no_throw("--data");
    to_.has_several_data = data != nullptr && data->count() > 1;
    return commands_.at(app_.get_subcommands().front()->get_name());
  }

 private:
  void add_command(const std::string& name, Command command, const std::string& purpose,
                   const std::string& example) {
    commands_[name] = command;
    current_ = app_.add_subcommand(name, purpose);
    current_->footer("Example:\n  vnet " + name + " " + example);
    current_->add_flag("--json", to_.json, "Print one JSON object and nothing else");
    current_->add_flag("-q,--quiet", to_.quiet, "Print no progress and no notes");
  }

  // Of a flag given twice the last counts, so that a script's defaults can be overridden.
  template <class Value>
  CLI::Option* option(const std::string& name, Value& value, const std::string& kind,
                      const std::string& help) {
    return current_->add_option(name, value, help)
        ->option_text(kind)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  CLI::Option* file(const std::string& name, Arguments::Text& value, const std::string& help) {
    return option(name, value, "FILE", help)->check([](const std::string& path) {
      return path.empty() ? "the path is empty" : "";
    });
  }

  // One word at a time and as typed: CLI11 would otherwise split a value such as [a,b].
  void repeatable(const std::string& name, std::vector<std::string>& values,
                  const std::string& kind, const std::string& help) {
    current_->add_option(name, values, help + " (repeatable)")
        ->option_text(kind)
        ->allow_extra_args(false);
  }

  static CLI::Validator within(double low, double high, const std::string& wanted) {
    return {[=](const std::string& text) {
              const std::optional<double> value = plain_number(text);
              return value >= low && value <= high ? std::string()
                                                   : quote(text) + " is not " + wanted;
            },
            ""};
  }

  void add_input_flags() {
    file("--config", to_.config, "A JSON config");
    file("--data", to_.data, "CSV, .xlsx, JSON, Parquet, NumPy, IDX or a zip; - is standard input");
    file("--labels", to_.labels, "The labels of IDX images or of a .npy array");
    repeatable("--set", to_.set, "PATH=VALUE", "Override a config value");
    option("--threads", to_.device.threads, "N", "The most threads to use")
        ->check(within(1, 1e6, "a count of at least 1"));
    option("--memory-limit", to_.memory_limit, "SIZE",
           "Such as 512M or 4G; rows that would not fit stay on disk")
        ->check(within(64 << 20, 1e19, "a size of at least 64M"))
        ->transform(CLI::AsSizeValue(false));
  }

  void add_config_flags() {
    add_training_flags();
    add_require();
  }

  void add_training_flags() {
    add_input_flags();
    repeatable("--target", to_.target, "COLUMN", "The column to predict");
    repeatable("--ignore", to_.ignore, "COLUMN", "Leave a column out");
    repeatable("--text", to_.text, "COLUMN", "Learn from a column of free text");
    option("--task", to_.task, "TASK", "classification or regression");
    option("--seed", to_.seed, "N", "Short for --set seed=N");
    option("--epochs", to_.epochs, "N", "Short for --set train.epochs=N");
    current_->add_flag("--fast", to_.fast,
                       "The quickest model worth keeping; short for --set recipe=fast");
  }

  void add_require() {
    repeatable("--require", to_.require, "RULE", "Fail unless, say, 'accuracy>=0.88'");
  }
  void add_strict() { current_->add_flag("--strict", to_.strict, "Fail on any warning"); }

  void add_backend() {
    option("--backend,--device", backend_, "NAME", "cpu (default), blas or cuda")
        ->check(CLI::IsMember(backend_names.all(), CLI::ignore_case));
  }

  void add_run_flags() {
    add_backend();
    add_strict();
  }

  void add_junit() { file("--junit", to_.junit, "Write the gates as JUnit test cases"); }

  void add_result_flags() {
    file("--report", to_.report, "Write an HTML page with plots");
    add_junit();
  }

  void add_scoring_flags() {
    file("--weights", to_.weights, "The model; by default the config's");
    add_input_flags();
    option("--threshold", to_.threshold, "X", "Replace the model's decision threshold")
        ->check(within(0, 1, "a number from 0 to 1"));
    add_run_flags();
  }

  void add_train() {
    add_command("train", run_train, "Train a network and write the model",
                "--config mlp.json --require 'accuracy>=0.88'");
    add_config_flags();
    file("--output", to_.output, "Where the model goes");
    add_run_flags();
    add_result_flags();
    file("--log", to_.log, "Write one JSON line for each epoch");
    file("--out-of-fold", to_.out_of_fold,
         "Write what networks that did not train on a row predict for it");
    file("--checkpoint", to_.checkpoint, "Keep the checkpoint here, even after the run");
    option("--checkpoint-every", to_.checkpoint_every, "SECONDS",
           "How often to write it (default 60)")
        ->check(within(0, 1e12, "a number of seconds"));
    current_->add_flag("--resume", to_.resume, "Go on from the checkpoint, if there is one");
    option("--time-budget", to_.deadline.seconds, "SECONDS",
           "The best model that fits this time; writes its config beside it")
        ->check(within(0, 1e12, "a number of seconds"))
        ->excludes("--checkpoint", "--checkpoint-every", "--resume", "--fast");
  }

  void add_eval() {
    add_command("eval", run_eval, "Score a model on rows that have targets",
                "--weights mlp.safetensors --data test.csv");
    add_scoring_flags();
    add_require();
    add_interval("Also score the prediction intervals at this level");
    repeatable("--by", to_.by, "COLUMN", "Also score the rows of each of its values");
    option("--unknown-labels", to_.unknown_labels, "error|wrong",
           "What a label that training never saw is")
        ->check(CLI::IsMember({"error", "wrong"}));
    CLI::Option* const baseline =
        file("--baseline", to_.baseline, "Fail if the model is worse than this one");
    option("--metric", to_.metric, "NAME", "What --baseline compares (default log_loss or rmse)")
        ->needs(baseline);
    option("--tolerance", to_.tolerance, "X", "How much worse is still fine (default 0)")
        ->needs(baseline)
        ->check(within(0, 1e300, "a number of at least 0"));
    add_result_flags();
  }

  void add_interval(const std::string& help) {
    option("--interval", to_.interval, "LEVEL", help)
        ->check(within(1e-9, 1 - 1e-9, "a level between 0 and 1, such as 0.9"));
  }

  void add_predict() {
    add_command("predict", run_predict, "Write a prediction for each row",
                "--weights mlp.safetensors --data new.csv --keep id --probabilities");
    add_row_flags();
    add_interval("Add bounds that hold this share of rows, such as 0.9");
    current_->add_flag("--flag-unusual", to_.flag_unusual,
                       "Name the columns whose value training never saw the like of");
    CLI::Option* const derivatives =
        current_->add_flag("--derivatives", to_.derivatives,
                           "Add the prediction's slope along each column of numbers");
    option("--class", to_.explained, "NAME", "The class or the target whose slopes those are")
        ->needs(derivatives);
    current_->add_flag("--hidden", to_.hidden, "Add the outputs of the last hidden layer");
  }

  void add_explain() {
    add_command("explain", run_explain, "Write how far each column moves each row's prediction",
                "--weights mlp.safetensors --data new.csv --keep id --top 3");
    add_row_flags();
    option("--top", to_.top, "K", "Only the K largest effects, with their columns and values")
        ->check(within(1, 1e9, "a count of at least 1"));
    current_->add_flag("--summary", to_.summary, "Only each column's mean absolute effect")
        ->excludes("--keep", "--probabilities", "--keep-going");
    option("--direction", to_.direction, "up|down",
           "Only the reasons that move the output that way")
        ->check(CLI::IsMember({"up", "down"}))
        ->needs("--top")
        ->excludes("--summary");
    option("--class", to_.explained, "NAME", "The class or the target to explain");
    file("--background", to_.background, "Rows to compare with, in place of the model's profile");
    option("--samples", to_.samples, "N", "Orders of the columns to try for a row (default 128)")
        ->check(within(1, 1e6, "a count from 1 to 1000000"));
  }

  void add_row_flags() {
    add_scoring_flags();
    file("--output", to_.output, "Write here instead of standard output");
    repeatable("--keep", to_.keep, "COLUMN", "Copy a column to the output");
    current_->add_flag("--probabilities", to_.probabilities, "Add each class's probability");
    option("--format", to_.format, "csv|tsv|jsonl",
           "By default, what the name of --output says, or csv")
        ->check(CLI::IsMember({"csv", "tsv", "jsonl"}));
    option("--bad-cells", to_.bad_cells, "error|missing",
           "What an unreadable number or date becomes")
        ->check(CLI::IsMember({"error", "missing"}));
    current_->add_flag("--keep-going", to_.keep_going,
                       "Answer a bad line of JSON with its error, and go on");
    current_->add_flag("--no-escape", to_.no_escape,
                       "Leave cells that look like formulas as they are");
  }

  void add_drift() {
    add_command("drift", run_drift, "Hold new rows against those that a model trained on",
                "--weights mlp.safetensors --data new.csv --require 'psi<=0.25'");
    file("--weights", to_.weights, "The model; by default the config's");
    add_input_flags();
    repeatable("--ignore", to_.ignore, "COLUMN", "Leave a column out");
    repeatable("--require", to_.require, "RULE", "Fail unless, say, 'psi<=0.25'");
    add_run_flags();
    add_result_flags();
  }

  void add_cv() {
    add_command("cv", run_cv, "Cross-validate: the mean and deviation of each metric over folds",
                "--config mlp.json --folds 5 --require 'auc>=0.9'");
    add_config_flags();
    option("--folds", to_.folds, "K", "How many folds (default 5)")
        ->check(within(2, 1e9, "a count of at least 2"));
    add_run_flags();
    add_junit();
  }

  void add_tune() {
    add_command("tune", run_tune, "Search for a better config, and write it with its model",
                "--config mlp.json --trials 40 --time-budget 600");
    add_training_flags();
    option("--trials", to_.trials, "N", "How many configs to try (default 20)")
        ->check(within(1, 1e5, "a count from 1 to 100000"));
    option("--time-budget", to_.deadline.seconds, "SECONDS", "Stop then, with the best so far")
        ->check(within(0, 1e12, "a number of seconds"));
    option("--metric", to_.metric, "NAME", "What ranks the trials (default log_loss or rmse)");
    file("--output", to_.output, "Where the model goes; its config goes beside it");
    add_backend();
    file("--checkpoint", to_.checkpoint, "Keep the list of trials here, even after the search");
    current_->add_flag("--resume", to_.resume, "Go on after the trials that have ended");
  }

  void add_precision(const std::string& help) {
    option("--precision", to_.precision, "double|float|int8", help)
        ->check(CLI::IsMember(c_precision_names.all()));
  }

  void add_shrink() {
    add_command(
        "shrink", run_shrink, "Make one small network that imitates a model",
        "--weights mlp.safetensors --data houses.csv --size 64K --output small.safetensors");
    file("--weights", to_.weights, "The model; by default the config's");
    add_input_flags();
    option("--size", to_.size, "SIZE", "The most bytes of parameters in its C export, such as 64K")
        ->transform(CLI::AsSizeValue(false))
        ->required();
    add_precision("Of that export (default int8)");
    file("--output", to_.output, "Where the small model goes")->required();
    add_require();
    add_run_flags();
    add_junit();
  }

  void add_export() {
    add_command("export", run_export, "Write a model as ONNX or as a C header",
                "--weights mlp.safetensors --output mlp.onnx");
    file("--weights", to_.weights, "The model; by default the config's");
    file("--config", to_.config, "A JSON config");
    file("--output", to_.output, "A name that ends in .onnx or .h")->required();
    add_interval("Add outputs for the prediction intervals at this level");
    add_precision("Of a C header (default double)");
    option("--name", to_.name, "NAME",
           "What the names in a C header start with; by default the file's");
  }

  [[nodiscard]] std::string help_hint() const {
    const auto chosen = app_.get_subcommands();
    return chosen.empty() ? "see `vnet --help`"
                          : "see `vnet " + chosen.front()->get_name() + " --help`";
  }

  [[nodiscard]] Error unknown_word(const std::string& word) const {
    std::vector<std::string> known;
    if (app_.get_subcommands().empty()) {
      for (const auto& [name, command] : commands_) known.push_back(name);
      return {Failure::usage, quote(word) + " is not a command", suggest(word, known)};
    }
    const CLI::App& command = *app_.get_subcommands().front();
    for (const CLI::Option* flag : command.get_options()) {
      for (const std::string& name : flag->get_lnames()) known.push_back("--" + name);
    }
    const char* const flag = word.ends_with(".json")                  ? "--config"
                             : word.ends_with(".safetensors")         ? "--weights"
                             : word.find(".csv") != std::string::npos ? "--data"
                                                                      : "";
    const auto close = !word.starts_with('-') && std::ranges::count(known, flag) > 0
                           ? fmt::format("{} {}", flag, printable(word))
                           : nearest(word.substr(0, word.find('=')), known);
    return {Failure::usage, "vnet " + command.get_name() + " does not take " + quote(word),
            close ? "did you mean " + *close + "?" : help_hint()};
  }

  Arguments& to_;
  CLI::App app_{"vnet trains multi-layer perceptrons on tables and images.", "vnet"};
  CLI::App* current_ = nullptr;
  std::map<std::string, Command> commands_;
  std::string backend_ = "cpu";
};

}  // namespace

Command parse_command_line(std::span<char*> words, Arguments& arguments) {
  return CommandLine(arguments).parse(static_cast<int>(words.size()), words.data());
}

}  // namespace vnet::app
