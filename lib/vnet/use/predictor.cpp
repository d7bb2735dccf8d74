#include "vnet/use/predictor.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "vnet/core/notes.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/marks.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/list_text.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/table/type_inference.hpp"
#include "vnet/engine/compute/scalar_formulas.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/use/explain/explainer.hpp"
#include "vnet/use/inference.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet {

// One column's rules, from a value to its number.
class ValueReader {
 public:
  ValueReader(const Inference& inference, std::size_t index)
      : encoder_(&inference.encoder()),
        index_(index),
        feature_(&inference.model().preprocessing.features[index]),
        rules_(&inference.model().spec.data.cells),
        markers_(*rules_, *feature_),
        missing_code_(encoder_->code_of(index, "")) {
    if (feature_->part.shares_cell() && feature_->part.index == 0)
      list_.emplace(*feature_->part.list, rules_->case_sensitive);
  }

  /// The first part of a list reads them all.
  void read_list(const Predictor::Value& value, std::span<double> parts) const {
    const std::string text = text_of(value);
    if (list_ && !list_->read(text, parts))
      throw refusal(text, list_->expectation().c_str(), "write it as a CSV file would hold it");
  }

  [[nodiscard]] double number_of(const Predictor::Value& value) const {
    if (feature_->is_text())
      throw refusal("text", "a number or a code", "predict from a Row, which takes free text");
    const auto* const number = std::get_if<double>(&value.content);
    if (number != nullptr && (!feature_->is_categorical() || std::isnan(*number))) return *number;
    const std::string text = text_of(value);
    if (text.empty()) return missing_value;
    if (feature_->is_categorical()) return encoder_->code_of(index_, text);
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
    if (feature_->is_text()) return number_of(number);  // That refuses it.
    if (feature_->is_categorical()) return code_of(number);
    if (std::isinf(number))
      throw refusal(number_text(number), "finite", "pass NaN for a missing value");
    const double value =
        std::ranges::count(markers_.numbers(), number) > 0 ? missing_value : number;
    if ((std::isnan(value) || value < 0) && feature_->is_exposure())
      throw refusal(number_text(number), "an exposure", "pass one of at least 0");
    return value;
  }

 private:
  [[nodiscard]] Error refusal(const std::string& text, const char* wanted, const char* hint) const {
    return {Failure::usage,
            fmt::format("{} in column {} is not {}", quote(text), quote(feature_->source_name()),
                        wanted),
            hint};
  }

  [[nodiscard]] double read_as_in_a_file(const std::string& text) const {
    const bool is_date = feature_->is_time();
    Table table{.source = {}, .rows = 1, .lines = {1}, .columns = {column_for(*feature_, 0)}};
    table.columns.front().cells.push(text);
    try {
      Notes unheard;
      type_columns(table, {.rules = *rules_, .is_for_a_model = true}, unheard);
    } catch (const Error&) {
      if (!is_date)
        throw refusal(text,
                      read_number(text) ? "one certain number, as training wrote them" : "a number",
                      "pass a double, or write it as in training, with the unit and the "
                      "data.decimal that it had");
      const Zones zone = zone_of_time(text);
      const ZoneRule rule = column_for(*feature_, 0).notation.zone;
      if (read_any_date(text) &&
          (rule == ZoneRule::required ? zone.none : rule == ZoneRule::absent && zone.other))
        throw refusal(text, zone.none ? "a time with a zone" : "a time without a zone",
                      "write it as in training");
      throw refusal(
          text, read_any_date(text) ? "one certain date, as training wrote them" : "a date",
          "write it as 2024-12-31, or as in training, with the data.date_format that it had");
    }
    const Column& column = table.columns.front();
    return pack_mark({column.value(0), feature_->flag_of(column.mark(0))});
  }

  const Encoder* encoder_;
  std::size_t index_;
  const Feature* feature_;
  const CellRules* rules_;
  MissingMarkers markers_;
  int missing_code_;
  std::optional<ListParser> list_;
};

namespace {

constexpr std::array<std::uint32_t, 1> first_row{0};

// A row's values in the order of the features. Each has a number, and free text a text too.
struct ReadRow {
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

}  // namespace

class Predictor::State {
 public:
  Model model;
  Inference inference;
  std::vector<ValueReader> readers;

  State(Model loaded, std::size_t callers) : model(std::move(loaded)), inference(model.data()) {
    for (std::size_t i = 0; i < features().size(); ++i) readers.emplace_back(inference, i);
    std::list<Inference::Lease> leases;
    for (std::size_t i = 0; i < callers; ++i) {
      Inference::Lease& lease = leases.emplace_back(inference);
      std::ignore = lease.runner().predict(lease.row(), {0});  // This makes its buffers.
    }
  }

  [[nodiscard]] const std::vector<Feature>& features() const {
    return model.data().preprocessing.features;
  }

  [[nodiscard]] ReadRow read(const Row& row) const {
    ReadRow read;
    for (const Feature& feature : features()) {
      if (feature.part.continues_cell()) continue;
      const std::string& name = feature.source_name();
      auto found = row.find(name);
      if (found == row.end()) {
        found = std::ranges::find(row, case_folded(name),
                                  [](const auto& entry) { return case_folded(entry.first); });
        // "T" does not stand in for "t" if the model has both.
        if (found != row.end() && std::ranges::count(features(), found->first, &Feature::name) > 0)
          found = row.end();
      }
      if (found == row.end()) {
        throw Error(Failure::usage,
                    "the row has no column " + quote(name) + ", which the model needs",
                    "add it; NaN or the empty text is a missing value");
      }
      const ValueReader& reader = readers[read.numbers.size()];
      if (feature.part.shares_cell()) {
        read.numbers.resize(read.numbers.size() + feature.part.list->size);
        read.texts.resize(read.numbers.size());
        reader.read_list(found->second, std::span(read.numbers).last(feature.part.list->size));
        continue;
      }
      read.texts.push_back(feature.is_text() ? reader.text_of(found->second) : "");
      read.numbers.push_back(feature.is_text() ? 0
                                               : reader.value_of(reader.number_of(found->second)));
    }
    return read;
  }

  // Encodes a row into the lease.
  void encode(const Row& row, Inference::Lease& lease) const {
    const ReadRow values = read(row);
    std::ranges::transform(values.numbers, lease.values().begin(),
                           [](double value) { return unpack_mark(value).number; });
    inference.encoder().encode_row(values.numbers, values.texts, lease.row().inputs.storage());
  }

  // Scores the lease's row, and returns its label.
  std::string_view score(Inference::Lease& lease, std::span<double> values) const {
    lease.runner().scorer().score_into(lease.row(), first_row, values);
    const std::optional<std::size_t> label =
        decide(model.data().targets(), values, model.data().threshold);
    // Probabilities are those that a file gets, to the last digit.
    for (double& probability : values.first(model.classes().size()))
      probability = static_cast<float>(probability);
    return label ? std::string_view(model.classes()[*label]) : std::string_view();
  }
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

std::size_t Predictor::outputs() const { return state_->model.data().targets().width(); }

double Predictor::code(std::string_view column, const Value& value) const {
  const std::vector<Feature>& features = state_->features();
  const auto found = std::ranges::find(features, column, &Feature::name);
  if (found != features.end()) return state_->readers[found - features.begin()].number_of(value);
  throw Error(Failure::usage, "the model has no column " + quote(column),
              suggest(column, columns()));
}

Predictor::Prediction Predictor::predict(const Row& row) const {
  Inference::Lease lease(state_->inference);
  state_->encode(row, lease);
  Prediction prediction{{}, std::vector<double>(outputs())};
  prediction.label = state_->score(lease, prediction.values);
  return prediction;
}

std::vector<Predictor::Bounds> Predictor::predict_interval(const Row& row, double level) const {
  const std::vector<double> band_factors = conformal_quantiles(state_->model.data(), level);
  Inference::Lease lease(state_->inference);
  state_->encode(row, lease);
  const Predictions predictions = lease.runner().predict(lease.row(), {0});
  std::vector<Bounds> bounds;
  for (const auto& [low, high] :
       lease.runner().intervals(lease.row(), first_row, predictions, band_factors))
    bounds.push_back({low, high});
  return bounds;
}

std::vector<std::string> Predictor::unusual(const Row& row) const {
  const ReadRow read = state_->read(row);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < read.numbers.size(); ++i) {
    if (state_->features()[i].finds_unusual(unpack_mark(read.numbers[i]).number))
      names.push_back(state_->features()[i].column_name());
  }
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

Predictor::Effects Predictor::explain(const Row& row,
                                      const std::optional<std::string>& output) const {
  const std::vector<Subject> background = background_of(state_->inference.encoder());
  Inference::Lease lease(state_->inference);
  state_->encode(row, lease);
  const Array& inputs = lease.row().inputs;
  Explanation explanation = Explainer(lease.runner(), background, {.output = output})
                                .explain({{inputs.begin(), inputs.end()},
                                          {lease.values().begin(), lease.values().end()}});
  Effects effects{unit_of(state_->model.data().targets(), explanation.index), explanation.base,
                  explanation.output, std::vector<double>(state_->features().size())};
  auto effect = explanation.effects.begin();
  for (const InputColumn& column : input_columns(state_->features()))
    effects.by_column[column.first] = *effect++;
  return effects;
}

std::vector<double> Predictor::derivatives(const Row& row,
                                           const std::optional<std::string>& output) const {
  const ModelData& model = state_->model.data();
  const std::vector<std::size_t> wanted = differentiated_outputs(model.targets(), output);
  if (wanted.size() > 1)
    throw Error(Failure::usage, "Predictor::derivatives are of one target at a time",
                "name one of " + quote_list(model.targets().names()));
  const std::vector<std::size_t> features = differentiable_features(model.preprocessing);
  Inference::Lease lease(state_->inference);
  state_->encode(row, lease);
  Predictions numbers = Predictions::from_shape({1, features.size()});
  for (std::size_t i = 0; i < features.size(); ++i) numbers(0, i) = lease.values()[features[i]];
  Runner& runner = lease.runner();
  const Predictions found = runner.internals().derivatives(
      lease.row().inputs, numbers, runner.scorer().outputs(lease.row(), first_row), wanted.front());
  std::vector<double> all(state_->features().size(), missing_value);
  for (std::size_t i = 0; i < features.size(); ++i) all[features[i]] = found(0, i);
  return all;
}

std::vector<double> Predictor::hidden(const Row& row) const {
  Inference::Lease lease(state_->inference);
  state_->encode(row, lease);
  const Array values = lease.runner().internals().hidden(lease.row().inputs);
  return {values.begin(), values.end()};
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
  Inference::Lease lease(state_->inference);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    lease.values()[i] = state_->readers[i].value_of(numbers[i]);
  state_->inference.encoder().encode_row(lease.values(), {}, lease.row().inputs.storage());
  return state_->score(lease, values);
}

}  // namespace vnet
