
#include "vnet/use/predictor.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "vnet/engine/compute/scalar_formulas.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/feature_inputs.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/explain/explainer.hpp"
#include "vnet/use/intervals.hpp"
#include "vnet/use/runner.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/table/type_inference.hpp"

namespace vnet {

// One column's rules, from a value to its number and from that to the network's inputs.
class ValueReader {
 public:
  ValueReader(const Feature& feature, const ModelData& model)
      : feature_(&feature),
        markers_(model.spec.data.cells, feature.name),
        codes_(index_of_codes(feature, model.preprocessing.case_sensitive)),
        missing_code_(codes_.of("")),
        rules_(&model.spec.data.cells) {}

  [[nodiscard]] double number_of(const Predictor::Value& value) const {
    if (feature_->kind == ColumnKind::text)
      throw refusal("text", "a number or a code", "predict from a Row, which takes free text");
    const auto* const number = std::get_if<double>(&value.content);
    if (number != nullptr && (feature_->kind != ColumnKind::category || std::isnan(*number)))
      return *number;
    const std::string text = text_of(value);
    if (text.empty()) return missing_value;
    if (feature_->kind == ColumnKind::category) return codes_.of(text);
    return read_as_in_a_file(text);
  }

  [[nodiscard]] std::string text_of(const Predictor::Value& value) const {
    const auto* const number = std::get_if<double>(&value.content);
    const std::string text = number == nullptr
                                 ? std::string(trim(std::get<std::string>(value.content)))
                             : std::isnan(*number) ? ""
                                                   : number_text(*number);
    if (find_invalid_utf8(text)) throw refusal(text, "UTF-8 text", "convert it to UTF-8");
    return markers_.marks(text) ? "" : text;
  }

  [[nodiscard]] int code_of(double number) const {
    if (std::isnan(number)) return missing_code_;
    if (number < -1 || number >= static_cast<double>(feature_->codes()) ||
        number != std::floor(number))
      throw refusal(number_text(number), "a category's code", "get one from Predictor::code");
    return static_cast<int>(number);
  }

  /// A category's code, or else the number, with NaN for one that marks a gap.
  [[nodiscard]] double value_of(double number) const {
    if (feature_->kind == ColumnKind::category) return code_of(number);
    return std::ranges::count(markers_.numbers(), number) > 0 ? missing_value : number;
  }

  void encode(double number, float* inputs) const {
    if (feature_->kind == ColumnKind::text) std::ignore = number_of(number);
    if (feature_->kind != ColumnKind::category) {
      if (std::isinf(number))
        throw refusal(number_text(number), "finite", "pass NaN for a missing value");
      return encode_number(*feature_, value_of(number), inputs);
    }
    encode_code(*feature_, code_of(number), inputs);
  }

 private:
  [[nodiscard]] Error refusal(const std::string& text, const char* wanted, const char* hint) const {
    return {Failure::usage,
            fmt::format("{} in column {} is not {}", quote(text), quote(feature_->name), wanted),
            hint};
  }

  [[nodiscard]] double read_as_in_a_file(const std::string& text) const {
    const bool is_date = feature_->kind == ColumnKind::date;
    Table table{.source = {}, .rows = 1, .lines = {1}, .columns = {column_for(*feature_, 0)}};
    table.columns.front().cells.push(text);
    try {
      Notes unheard;
      type_columns(table, {.rules = *rules_, .is_for_a_model = true}, unheard);
    } catch (const Error&) {
      if (!is_date)
        throw refusal(text, read_number(text) ? "one certain number" : "a number",
                      "pass a double, or text such as 1234.5");
      throw refusal(text, read_any_date(text) ? "one certain date" : "a date",
                    "write it as in training, or as 2024-12-31");
    }
    return table.columns.front().value(0);
  }

  const Feature* feature_;
  MissingMarkers markers_;
  CategoryIndex codes_;
  int missing_code_;
  const CellRules* rules_;
};

struct Workspace {
  Runner runner;
  Dataset row;
  std::optional<IntervalRunner> spread;  // once it was needed

  explicit Workspace(const ModelData& model) : runner(model, {.threads = 1}) {
    row.inputs = xt::zeros<float>({std::size_t{1}, model.preprocessing.width()});
    std::ignore = runner.predict(row, {0});  // the first call makes its buffers
  }
};

namespace {

// A row's values in the order of the features. Each has a number, and free text a text too.
struct ReadRow {
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

}  // namespace

class Predictor::State {
 public:
  Model model;
  std::vector<ValueReader> readers;

  State(Model loaded, std::size_t callers) : model(std::move(loaded)) {
    for (const Feature& feature : features()) readers.emplace_back(feature, model.data());
    for (std::size_t i = 0; i < callers; ++i) idle_.emplace_back(model.data());
  }

  [[nodiscard]] const std::vector<Feature>& features() const {
    return model.data().preprocessing.features;
  }

  [[nodiscard]] ReadRow read(const Row& row) const {
    ReadRow read;
    for (const Feature& feature : features()) {
      auto found = row.find(feature.name);
      if (found == row.end()) {
        found = std::ranges::find(row, case_folded(feature.name),
                                  [](const auto& entry) { return case_folded(entry.first); });
        // "T" does not stand in for "t" if the model has both.
        if (found != row.end() && std::ranges::count(features(), found->first, &Feature::name) > 0)
          found = row.end();
      }
      if (found == row.end()) {
        throw Error(Failure::usage,
                    "the row has no column " + quote(feature.name) + ", which the model needs",
                    "add it; NaN or the empty text is a missing value");
      }
      const ValueReader& reader = readers[read.numbers.size()];
      read.texts.push_back(feature.text ? reader.text_of(found->second) : "");
      read.numbers.push_back(feature.text ? 0 : reader.value_of(reader.number_of(found->second)));
    }
    return read;
  }

  // `texts` is empty, or has one for each feature.
  std::string_view score(std::span<const double> numbers, std::span<const std::string> texts,
                         std::span<double> values) {
    Lease lease(*this);
    encode(numbers, texts, lease.workspace().row);
    lease.workspace().runner.scorer().score_into(lease.workspace().row, first_row, values);
    const std::optional<std::size_t> label =
        model.data().objective().decide(values, model.data().threshold);
    return label ? std::string_view(model.classes()[*label]) : std::string_view();
  }

  std::vector<Interval> intervals(const ReadRow& read, double level) {
    const std::vector<double> stretches = stretches_for(model.data(), level);
    Lease lease(*this);
    auto& [runner, row, spread] = lease.workspace();
    encode(read.numbers, read.texts, row);
    return (spread ? *spread : spread.emplace(model.data()))
        .intervals(row, first_row, runner.predict(row, {0}), stretches);
  }

  Explanation explain(const ReadRow& read, const ExplainOptions& options) {
    const std::vector<Subject> background = background_of(model.data());
    Lease lease(*this);
    auto& [runner, row, spread] = lease.workspace();
    encode(read.numbers, read.texts, row);
    return Explainer(runner, background, options)
        .explain({{row.inputs.begin(), row.inputs.end()}, read.numbers});
  }

 private:
  static constexpr std::array<std::uint32_t, 1> first_row{0};

  void encode(std::span<const double> numbers, std::span<const std::string> texts,
              Dataset& row) const {
    row.inputs.fill(0);
    float* inputs = row.inputs.data();
    for (std::size_t i = 0; i < readers.size(); inputs += features()[i++].width()) {
      if (features()[i].text && !texts.empty()) {
        features()[i].text->encode(texts[i], inputs);
      } else {
        readers[i].encode(numbers[i], inputs);
      }
    }
    for (const auto& statistic : model.data().preprocessing.statistics) {
      statistic->encode([&](std::size_t i) { return readers[i].code_of(numbers[i]); }, inputs);
      inputs += statistic->width();
    }
  }
  // Holds a workspace while it lives. Splicing lists moves one without allocating.
  class Lease {
   public:
    explicit Lease(State& state) : state_(&state) {
      std::unique_lock lock(state.mutex_);
      if (!state.idle_.empty()) held_.splice(held_.end(), state.idle_, state.idle_.begin());
      lock.unlock();
      if (held_.empty()) held_.emplace_back(state.model.data());
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
      const std::scoped_lock lock(state_->mutex_);
      state_->idle_.splice(state_->idle_.begin(), held_);
    }

    [[nodiscard]] Workspace& workspace() { return held_.front(); }

   private:
    State* state_;
    std::list<Workspace> held_;
  };

  std::mutex mutex_;
  std::list<Workspace> idle_;
};

Predictor::Predictor(Model model, std::size_t callers)
    : state_(std::make_unique<State>(std::move(model), callers)) {}
Predictor::Predictor(Predictor&& other) noexcept = default;
Predictor& Predictor::operator=(Predictor&& other) noexcept = default;
Predictor::~Predictor() = default;

std::vector<std::string> Predictor::columns() const {
  std::vector<std::string> names;
  for (const Feature& feature : state_->features()) names.push_back(feature.name);
  return names;
}

std::size_t Predictor::outputs() const { return state_->model.data().objective().width(); }

double Predictor::code(std::string_view column, const Value& value) const {
  const std::vector<Feature>& features = state_->features();
  const auto found = std::ranges::find(features, column, &Feature::name);
  if (found != features.end()) return state_->readers[found - features.begin()].number_of(value);
  throw Error(Failure::usage, "the model has no column " + quote(column),
              suggest(column, columns()));
}

Predictor::Prediction Predictor::predict(const Row& row) const {
  const ReadRow read = state_->read(row);
  Prediction prediction{{}, std::vector<double>(outputs())};
  prediction.label = state_->score(read.numbers, read.texts, prediction.values);
  return prediction;
}

std::vector<Predictor::Bounds> Predictor::predict_interval(const Row& row, double level) const {
  std::vector<Bounds> bounds;
  for (const auto& [low, high] : state_->intervals(state_->read(row), level))
    bounds.push_back({low, high});
  return bounds;
}

std::vector<std::string> Predictor::unusual(const Row& row) const {
  const ReadRow read = state_->read(row);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < read.numbers.size(); ++i) {
    if (state_->features()[i].finds_unusual(read.numbers[i]))
      names.push_back(state_->features()[i].name);
  }
  return names;
}

Predictor::Effects Predictor::explain(const Row& row,
                                      const std::optional<std::string>& output) const {
  Explanation explanation = state_->explain(state_->read(row), {.output = output});
  return {unit_of(state_->model.data().objective(), explanation.index), explanation.base,
          explanation.output, std::move(explanation.effects)};
}

std::string_view Predictor::predict(std::span<const double> numbers,
                                    std::span<double> values) const {
  if (numbers.size() != state_->readers.size() || values.size() != outputs()) {
    throw Error(
        Failure::usage,
        fmt::format(
            "Predictor::predict got {} and room for {}, but the model takes {} and gives {}",
            counted(numbers.size(), "number"), values.size(), state_->readers.size(), outputs()),
        "size them by columns() and outputs()");
  }
  return state_->score(numbers, {}, values);
}

}  // namespace vnet
