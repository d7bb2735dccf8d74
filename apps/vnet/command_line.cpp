// The only file that knows CLI11.

#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet::app {
namespace {

class CommandLine {
 public:
  CommandLine() {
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
    add_forecast();
    add_explain();
    add_drift();
    add_inspect();
    add_init();
    add_check();
    add_cv();
    add_tune();
    add_shrink();
    add_export();
    add_command("schema", commands::run_schema, "Print the JSON Schema of configs, for editors",
                "> vnet.schema.json");
  }

  Invocation parse(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return {};
    } catch (const CLI::ExtrasError&) {
      throw unknown_word(app_.remaining(true).front());
    } catch (const CLI::ParseError& error) {
      throw Error(Failure::usage, error.what(), help_hint());
    }
    if (app_.get_subcommands().empty()) {
      app_.exit(CLI::CallForHelp());
      return {};
    }
    const CLI::App& chosen = *app_.get_subcommands().front();
    const CLI::Option* const data = chosen.get_option_no_throw("--data");
    invocation_.has_several_data = data != nullptr && data->count() > 1;
    invocation_.command = commands_.at(chosen.get_name());
    invocation_.uses_ranks =
        chosen.check_name("train") || chosen.check_name("cv") || chosen.check_name("tune");
    return invocation_;
  }

 private:
  // Returns the command's request, for the flags that are added next to fill.
  template <class Request>
  Request& add_command(const std::string& name,
                       commands::Result (*command)(const Request&, commands::Caller&),
                       const std::string& purpose, const std::string& example) {
    const auto request = std::make_shared<Request>();
    commands_[name] = [=](commands::Caller& caller) { return command(*request, caller); };
    current_ = app_.add_subcommand(name, purpose);
    current_->footer("Example:\n  vnet " + name + " " + example);
    current_->add_flag("--json", invocation_.json, "Print one JSON object and nothing else");
    current_->add_flag("-q,--quiet", invocation_.quiet, "Print no progress and no notes");
    return *request;
  }

  // Of a flag given twice the last counts, so that a script's defaults can be overridden.
  template <class Value>
  CLI::Option* option(const std::string& name, Value& value, const std::string& kind,
                      const std::string& help) {
    return current_->add_option(name, value, help)
        ->option_text(kind)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  CLI::Option* text_option(const std::string& name, const std::string& kind,
                           const std::string& help,
                           const std::function<void(const std::string&)>& take) {
    return current_->add_option_function(name, take, help)
        ->option_text(kind)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  CLI::Option* file(const std::string& name, std::optional<Path>& value, const std::string& help) {
    return text_option(name, "FILE", help, [&value](const std::string& path) { value = path; })
        ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
  }

  template <class Value, class Enum, std::size_t count>
  CLI::Option* choice(const std::string& name, Value& value, const Names<Enum, count>& names,
                      const std::string& help) {
    return text_option(name, join(names.all(), "|"), help,
                       [&value, names](const std::string& text) { value = names.parse(text); })
        ->check(CLI::IsMember(names.all()));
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

  void add_input_flags(commands::BaseRequest& to) {
    file("--config", to.config, "A JSON config");
    file("--data", to.data, "CSV, .xlsx, JSON, Parquet, NumPy, IDX or a zip; - is standard input");
    file("--labels", to.labels, "The labels of IDX images or of a .npy array");
    repeatable("--set", to.set, "PATH=VALUE", "Override a config value");
    option("--threads", invocation_.device.threads, "N", "The most threads to use")
        ->check(within(1, 1e6, "a count of at least 1"));
    option("--memory-limit", invocation_.memory_limit, "SIZE",
           "Such as 512M or 4G; rows that would not fit stay on disk")
        ->check(within(64 << 20, 1e19, "a size of at least 64M"))
        ->transform(CLI::AsSizeValue(false));
  }

  void add_config_flags(commands::ConfigRequest& to) {
    add_training_flags(to);
    add_require(to);
  }

  void add_training_flags(commands::ConfigRequest& to) {
    add_input_flags(to);
    repeatable("--target", to.target, "COLUMN", "The column to predict");
    repeatable("--ignore", to.ignore, "COLUMN", "Leave a column out");
    repeatable("--text", to.text, "COLUMN", "Learn from a column of free text");
    option("--task", to.task, "TASK", "classification, regression or reconstruction");
    option("--seed", to.seed, "N", "Short for --set seed=N");
    option("--epochs", to.epochs, "N", "Short for --set train.epochs=N");
    option("--horizon", to.horizon, "N",
           "How many steps ahead to forecast a series; short for --set data.horizon=N");
    current_->add_flag("--fast", to.fast,
                       "The quickest model worth keeping; short for --set recipe=fast");
  }

  void add_require(commands::BaseRequest& to) {
    repeatable("--require", to.require, "RULE", "Fail unless, say, 'accuracy>=0.88'");
  }
  void add_strict(commands::BaseRequest& to) {
    current_->add_flag("--strict", to.strict, "Fail on any warning");
  }

  void add_backend() {
    text_option("--backend,--device", "NAME", "cpu (default), blas or cuda",
                [this](const std::string& name) {
                  invocation_.device.backend = commands::backend_names.parse(name);
                })
        ->check(CLI::IsMember(commands::backend_names.all(), CLI::ignore_case));
  }

  void add_run_flags(commands::BaseRequest& to) {
    add_backend();
    add_strict(to);
  }

  void add_junit(commands::BaseRequest& to) {
    file("--junit", to.junit, "Write the gates as JUnit test cases");
  }

  void add_result_flags(commands::BaseRequest& to) {
    file("--report", to.report, "Write an HTML page with plots");
    add_junit(to);
  }

  void add_weights(commands::ModelRequest& to) {
    file("--weights", to.weights, "The model; by default the config's");
  }

  void add_scoring_flags(commands::ModelRequest& to) {
    add_weights(to);
    add_input_flags(to);
    option("--threshold", to.threshold, "X", "Replace the model's decision threshold");
    add_run_flags(to);
  }

  void add_train() {
    auto& to = add_command("train", commands::run_train, "Train a network and write the model",
                           "--config mlp.json --require 'accuracy>=0.88'");
    add_config_flags(to);
    file("--output", to.output, "Where the model goes");
    add_run_flags(to);
    add_result_flags(to);
    file("--log", to.log, "Write a line for each epoch: JSON, or a table as .csv or .tsv");
    file("--out-of-fold", to.out_of_fold,
         "Write what networks that did not train on a row predict for it");
    file("--checkpoint", to.checkpoint, "Keep the checkpoint here, even after the run");
    option("--checkpoint-every", to.checkpoint_every, "SECONDS",
           "How often to write it (default 60)");
    current_->add_flag("--resume", to.resume, "Go on from the checkpoint, if there is one");
    option("--time-budget", to.time_budget, "SECONDS",
           "The best model that fits this time; writes its config beside it")
        ->excludes("--checkpoint", "--checkpoint-every", "--resume", "--fast");
  }

  void add_eval() {
    auto& to = add_command("eval", commands::run_eval, "Score a model on rows that have targets",
                           "--weights mlp.safetensors --data test.csv");
    add_scoring_flags(to);
    add_require(to);
    add_history(to);
    add_interval(to, "Also score the prediction intervals at this level");
    repeatable("--by", to.by, "COLUMN", "Also score the rows of each of its values");
    choice("--unknown-labels", to.admits_unknown_labels, Names<bool, 2>{{"error", "wrong"}},
           "What a label that training never saw is");
    CLI::Option* const baseline =
        file("--baseline", to.baseline, "Fail if the model is worse than this one");
    option("--metric", to.metric, "NAME", "What --baseline compares (default log_loss or rmse)")
        ->needs(baseline);
    option("--tolerance", to.tolerance, "X", "How much worse is still fine (default 0)")
        ->needs(baseline);
    add_result_flags(to);
  }

  void add_interval(commands::ModelRequest& to, const std::string& help) {
    option("--interval", to.interval, "LEVEL", help)
        ->check(within(1e-9, 1 - 1e-9, "a level between 0 and 1, such as 0.9"));
  }

  void add_predict() {
    auto& to = add_command("predict", commands::run_predict, "Write a prediction for each row",
                           "--weights mlp.safetensors --data new.csv --keep id --probabilities");
    add_row_flags(to);
    add_history(to);
    add_interval(to, "Add bounds that hold this share of rows, such as 0.9");
    current_->add_flag("--flag-unusual", to.flag_unusual,
                       "Name the columns whose value training never saw the like of");
    CLI::Option* const derivatives = current_->add_flag(
        "--derivatives", to.derivatives, "Add the prediction's slope along each column of numbers");
    option("--class", to.output_name, "NAME", "The class or the target whose slopes those are")
        ->needs(derivatives);
    current_->add_flag("--hidden", to.hidden, "Add the outputs of the last hidden layer");
  }

  void add_history(commands::ModelRequest& to) {
    file("--history", to.history,
         "Newer rows of a series, with targets, to take in without training");
  }

  void add_forecast() {
    auto& to = add_command(
        "forecast", commands::run_forecast, "Write the next steps of every series",
        "--weights sales.safetensors --horizon 8 --interval 0.9 --report forecast.html");
    add_weights(to);
    add_input_flags(to);
    current_->get_option("--data")->description("The future values of the model's other columns");
    option("--horizon", to.horizon, "N",
           "How many steps; by default the model's, or those of --data")
        ->check(within(1, 1e5, "a count from 1 to 100000"));
    add_history(to);
    add_interval(to, "Add bounds that hold this share of values, such as 0.9");
    add_output_flags(to);
    file("--report", to.report, "Write an HTML page with the forecasts and their bands");
    add_run_flags(to);
  }

  void add_explain() {
    auto& to = add_command("explain", commands::run_explain,
                           "Write how far each column moves each row's prediction",
                           "--weights mlp.safetensors --data new.csv --keep id --top 3");
    add_row_flags(to);
    option("--top", to.top, "K", "Only the K largest effects, with their columns and values")
        ->check(within(1, 1e9, "a count of at least 1"));
    current_->add_flag("--summary", to.summary, "Only each column's mean absolute effect")
        ->excludes("--keep", "--probabilities", "--keep-going");
    text_option("--direction", "up|down", "Only the reasons that move the output that way",
                [&to](const std::string& way) {
                  to.direction = way == "up" ? Direction::increasing : Direction::decreasing;
                })
        ->check(CLI::IsMember({"up", "down"}))
        ->needs("--top")
        ->excludes("--summary");
    option("--class", to.output_name, "NAME", "The class or the target to explain");
    file("--background", to.background, "Rows to compare with, in place of the model's profile");
    option("--samples", to.samples, "N", "Orders of the columns to try for a row (default 128)")
        ->check(within(1, 1e6, "a count from 1 to 1000000"));
  }

  void add_row_flags(commands::RowsRequest& to) {
    add_scoring_flags(to);
    add_output_flags(to);
    repeatable("--keep", to.keep, "COLUMN", "Copy a column to the output");
    current_->add_flag("--probabilities", to.probabilities, "Add each class's probability");
    choice("--bad-cells", to.bad_cells, Names<BadCells, 2>{{"error", "missing"}},
           "What an unreadable number or date becomes");
    current_->add_flag("--keep-going", to.keep_going,
                       "Answer a bad line of JSON with its error, and go on");
  }

  void add_output_flags(commands::RowsRequest& to) {
    file("--output", to.output, "Write here instead of standard output");
    choice("--format", to.format, row_format_names,
           "By default, what the name of --output says, or csv");
    current_->add_flag("--no-escape", to.no_escape,
                       "Leave cells that look like formulas as they are");
  }

  void add_drift() {
    auto& to = add_command("drift", commands::run_drift,
                           "Hold new rows against those that a model trained on",
                           "--weights mlp.safetensors --data new.csv --require 'psi<=0.25'");
    add_weights(to);
    add_input_flags(to);
    repeatable("--ignore", to.ignore, "COLUMN", "Leave a column out");
    repeatable("--require", to.require, "RULE", "Fail unless, say, 'psi<=0.25'");
    add_run_flags(to);
    add_result_flags(to);
  }

  void add_inspect() {
    auto& to = add_command("inspect", commands::run_inspect,
                           "Show the layers, features and classes of a model or a checkpoint",
                           "mlp.safetensors");
    current_
        ->add_option_function<std::string>(
            "model,--weights", [&to](const std::string& path) { to.weights = path; }, "The model")
        ->type_name("FILE")
        ->required();
  }

  void add_init() {
    auto& to =
        add_command("init", commands::run_init, "Print the full config that train would choose",
                    "--data houses.csv --target price --output mlp.json");
    add_config_flags(to);
    file("--output", to.output, "Write it here, with paths relative to this file");
    add_backend();
  }

  void add_check() {
    auto& to = add_command("check", commands::run_check,
                           "Check a config and its data without training", "--config mlp.json");
    add_config_flags(to);
    add_strict(to);
  }

  void add_cv() {
    auto& to = add_command("cv", commands::run_cv,
                           "Cross-validate: the mean and deviation of each metric over folds",
                           "--config mlp.json --folds 5 --require 'auc>=0.9'");
    add_config_flags(to);
    option("--folds", to.folds, "K", "How many folds (default 5)")
        ->check(within(0, 1e18, "a count"));
    add_run_flags(to);
    add_junit(to);
  }

  void add_tune() {
    auto& to = add_command("tune", commands::run_tune,
                           "Search for a better config, and write it with its model",
                           "--config mlp.json --trials 40 --time-budget 600");
    add_training_flags(to);
    option("--trials", to.trials, "N", "How many configs to try (default 20)")
        ->check(within(0, 1e18, "a count"));
    option("--time-budget", to.time_budget, "SECONDS", "Stop then, with the best so far");
    option("--metric", to.metric, "NAME", "What ranks the trials (default log_loss or rmse)");
    file("--output", to.output, "Where the model goes; its config goes beside it");
    add_backend();
    file("--checkpoint", to.checkpoint, "Keep the list of trials here, even after the search");
    current_->add_flag("--resume", to.resume, "Go on after the trials that have ended");
  }

  void add_shrink() {
    auto& to = add_command(
        "shrink", commands::run_shrink, "Distil a model into one small network",
        "--weights mlp.safetensors --data houses.csv --size 64K --output small.safetensors");
    add_weights(to);
    add_input_flags(to);
    option("--size", to.size, "SIZE", "The most bytes of parameters in its C export, such as 64K")
        ->transform(CLI::AsSizeValue(false))
        ->required();
    choice("--precision", to.precision, c_precision_names, "Of that export (default int8)");
    file("--output", to.output, "Where the small model goes")->required();
    add_require(to);
    add_run_flags(to);
    add_junit(to);
  }

  void add_export() {
    auto& to = add_command("export", commands::run_export, "Write a model as ONNX or as a C header",
                           "--weights mlp.safetensors --output mlp.onnx");
    add_weights(to);
    file("--config", to.config, "A JSON config");
    file("--output", to.output, "A name that ends in .onnx or .h")->required();
    add_interval(to, "Add outputs for the prediction intervals at this level");
    choice("--precision", to.precision, c_precision_names,
           "Of a C header (default: as shrunk, or double)");
    option("--name", to.name, "NAME",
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

  Invocation invocation_;
  CLI::App app_{"vnet trains multi-layer perceptrons on tables and images.", "vnet"};
  CLI::App* current_ = nullptr;
  std::map<std::string, decltype(Invocation::command)> commands_;
};

}  // namespace

Invocation parse_command_line(std::span<char*> words) {
  return CommandLine().parse(static_cast<int>(words.size()), words.data());
}

}  // namespace vnet::app
