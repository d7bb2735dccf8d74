#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "vnet/model/model.hpp"

namespace vnet {

/// Scores single rows, with the results of `vnet predict`. Any number of threads may share one.
class Predictor {
 public:
  /// A number, or text as it would stand in a CSV file. NaN and the empty text are missing values.
  struct Value {
    Value(double number) : content(number) {}  // NOLINT(*-explicit-*): rows are written as lists
    Value(int number) : content(static_cast<double>(number)) {}  // NOLINT(*-explicit-*)
    Value(std::string text) : content(std::move(text)) {}        // NOLINT(*-explicit-*)
    Value(const char* text) : content(std::string(text)) {}      // NOLINT(*-explicit-*)

    std::variant<double, std::string> content;
  };
  /// Values by column name, in any letter case. Columns that the model does not use are ignored.
  using Row = std::map<std::string, Value, std::less<>>;

  struct Prediction {
    std::string label;           ///< Empty unless the model picks one class.
    std::vector<double> values;  ///< The classes' probabilities, or the targets' values.
  };

  /// A prediction interval, in the units of the data.
  struct Bounds {
    double lower, upper;
  };

  /// `base` and the effects add up to `output`.
  struct Effects {
    std::string unit;
    double base = 0;
    double output = 0;
    /// They are in the order of `columns()`. The first part of a list has the effect of all.
    std::vector<double> by_column;
  };

  /// Each of the `callers` that may predict at the same time gets a workspace now. One more would
  /// allocate its own, once.
  explicit Predictor(Model model, std::size_t callers = 1);
  Predictor(Predictor&& other) noexcept;
  Predictor& operator=(Predictor&& other) noexcept;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  [[nodiscard]] Prediction predict(const Row& row) const;

  /// Allocates nothing. `numbers` has one for each of `columns()`: a number, a date in days since
  /// 1970, a category's `code`, or NaN. `values` has room for `outputs()`. Returns the label, which
  /// lives as long as the predictor. A model of free text takes only a Row.
  // NOLINTNEXTLINE(modernize-use-nodiscard): a regression has no label
  std::string_view predict(std::span<const double> numbers, std::span<double> values) const;

  /// One for each target of a regression, as `vnet predict --interval` gives them.
  [[nodiscard]] std::vector<Bounds> predict_interval(const Row& row, double level) const;

  /// The columns whose value training never saw the like of.
  [[nodiscard]] std::vector<std::string> unusual(const Row& row) const;

  /// As `vnet explain` does. `output` names a class or a target, as its `--class`.
  [[nodiscard]] Effects explain(const Row& row,
                                const std::optional<std::string>& output = {}) const;

  /// As `vnet predict --derivatives` does, in the order of `columns()`. A gap, or a column that is
  /// not of numbers, gets NaN. `output` names a class or a target.
  [[nodiscard]] std::vector<double> derivatives(
      const Row& row, const std::optional<std::string>& output = {}) const;

  /// As `vnet predict --hidden` does.
  [[nodiscard]] std::vector<double> hidden(const Row& row) const;

  /// A vector has one for each element, such as `embedding_1`, and tags have one each, such as
  /// `amenities_pool`, which is 1 or 0. A Row has the whole list as one text.
  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] std::size_t outputs() const;
  /// The number that stands for a value of a column. A category that training never saw gets -1.
  /// A bound such as `<5` gets a NaN that carries it, so pass the result on unchanged.
  [[nodiscard]] double code(std::string_view column, const Value& value) const;

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace vnet
