// The arithmetic of features/feature_inputs.hpp as ONNX nodes, in double precision as there.

#include <map>

#include "vnet/data/features/feature_inputs.hpp"
#include "vnet/data/features/lookups.hpp"
#include "vnet/use/export/columns.hpp"
#include "vnet/use/export/graph_calendar.hpp"
#include "vnet/use/export/graph_parts.hpp"

namespace vnet::onnx_graph {
namespace {

class FeatureNodes {
 public:
  FeatureNodes(Graph& graph, const ModelData& model)
      : graph_(graph), model_(model), features_(model.preprocessing.features) {
    for (const Feature& feature : features_) {
      if (feature.kind != ColumnKind::category) numbers_.push_back(&feature);
    }
  }

  std::string encode() {
    const std::string raw = declare_inputs();
    std::int64_t next_scaled = 0;
    std::int64_t next_flag = 0;
    std::string filled;
    if (!numbers_.empty()) {
      const std::string missing = find_missing(raw);
      filled =
          graph_.apply("Where", {missing, by_number([](const Feature& f) { return f.fill; }), raw});
      next_scaled = add_block(scale(held(filled)), numbers_.size());
      if (std::ranges::any_of(numbers_, &Feature::flags_missing))
        next_flag = add_block(missing, numbers_.size());
    }

    std::int64_t number = 0;
    std::size_t next_mark = features_.size();
    for (std::size_t i = 0; i < features_.size(); ++i) {
      const Feature& feature = features_[i];
      if (feature.kind == ColumnKind::category) {
        append(encode_category(i), feature.width());
        continue;
      }
      if (feature.is_exposure) {
        append(log_exposure(graph_.columns(filled, {number}), feature), 1);
      } else {
        order_.push_back(next_scaled + number);
      }
      if (!feature.edges.empty())
        append(position(graph_.columns(filled, {number}), feature.edges), 1);
      if (feature.kind == ColumnKind::date)
        append(cycles(graph_.columns(filled, {number}), feature), 2 * feature.cycles());
      for (const CalendarPart part : feature.calendar)
        append(one_hot(add_calendar_level(graph_, part, graph_.columns(filled, {number})),
                       levels_of(part)),
               levels_of(part));
      if (feature.trend) append(distances(graph_.columns(filled, {number}), feature), 2);
      if (feature.flags_missing) order_.push_back(next_flag + number);
      if (!feature.marks.empty()) {
        const std::string flag =
            codes_of(graph_.inputs[next_mark++].name, spellings_of_marks(feature));
        append(one_hot(as_matrix(flag), feature.marks.size()), feature.marks.size());
      }
      ++number;
    }
    for (const auto& statistic : model_.preprocessing.statistics)
      append(look_up(*statistic), statistic->width());
    return blocks_.pick(graph_, order_);
  }

 private:
  // Returns the numbers and dates as one matrix.
  std::string declare_inputs() {
    if (const auto width = image_width(model_)) {
      const std::string samples = graph_.input({"input", Type::float32, *width});
      Blocks all;
      all.add(graph_.cast(samples, Type::float64), *width);
      Integers used;
      for (const Feature& feature : features_)
        used.push_back(static_cast<std::int64_t>(feature.position));
      return all.pick(graph_, used);
    }
    for (const Feature& feature : features_)
      graph_.input(
          {feature.name, feature.kind == ColumnKind::category ? Type::text : Type::float64});
    for (const Feature& feature : features_) {
      if (!feature.marks.empty()) graph_.input({mark_input_name(feature), Type::text});
    }
    Texts columns;
    for (std::size_t i = 0; i < features_.size(); ++i) {
      if (features_[i].kind != ColumnKind::category)
        columns.push_back(as_matrix(graph_.inputs[i].name));
    }
    return columns.empty() ? "" : graph_.apply("Concat", columns, {{"axis", 1}});
  }

  std::string as_matrix(const std::string& column) {
    return graph_.apply("Unsqueeze", {column, graph_.constant(Integers{1})});
  }

  template <class ValueOf>
  std::string by_number(const ValueOf& value_of) {
    std::vector<double> values;
    values.reserve(numbers_.size());
    for (const Feature* feature : numbers_) values.push_back(value_of(*feature));
    return graph_.constant(std::move(values));
  }

  std::string find_missing(const std::string& raw) {
    std::string missing = graph_.apply("IsNaN", {raw});
    std::size_t most_markers = 0;
    for (const Feature* feature : numbers_)
      most_markers = std::max(most_markers, missing_numbers(model_, *feature).size());
    for (std::size_t i = 0; i < most_markers; ++i) {
      const std::string marker = by_number([&](const Feature& feature) {
        const std::vector<double> markers = missing_numbers(model_, feature);
        return i < markers.size() ? markers[i] : missing_value;
      });
      missing = graph_.apply("Or", {missing, graph_.apply("Equal", {raw, marker})});
    }
    return missing;
  }

  std::string held(const std::string& values) {
    if (std::ranges::none_of(numbers_, &Feature::is_held)) return values;
    const std::string raised = graph_.apply(
        "Max",
        {values, by_number([](const Feature& f) { return f.is_held ? f.lowest : -HUGE_VAL; })});
    return graph_.apply(
        "Min",
        {raised, by_number([](const Feature& f) { return f.is_held ? f.highest : HUGE_VAL; })});
  }

  std::string log_exposure(const std::string& value, const Feature& feature) {
    const std::string scaled = graph_.apply("Div", {value, graph_.scalar(feature.scaling.scale)});
    return graph_.apply("Log", {graph_.apply("Max", {scaled, graph_.scalar(least_exposure)})});
  }

  // Below the range and above it, in ranges.
  std::string distances(const std::string& value, const Feature& feature) {
    const double range = feature.highest - feature.lowest;
    const std::string past = graph_.apply(
        "Sub", {value, graph_.constant(std::vector{feature.trend_start(), feature.highest})});
    return graph_.apply("Clip",
                        {graph_.apply("Div", {past, graph_.constant(std::vector{-range, range})}),
                         graph_.scalar(0.0), graph_.scalar(TrendSlopes::reach)});
  }

  std::string scale(const std::string& values) {
    const std::string center = by_number([](const Feature& f) { return f.scaling.center; });
    // Dividing by infinity gives the 0 of a constant column, and of one without a soft bound.
    const std::string scale = by_number(
        [](const Feature& f) { return f.scaling.scale == 0 ? HUGE_VAL : f.scaling.scale; });
    std::string scaled =
        graph_.apply("Clip", {graph_.apply("Div", {graph_.apply("Sub", {values, center}), scale}),
                              graph_.scalar(-largest_input), graph_.scalar(largest_input)});
    if (std::ranges::all_of(numbers_, [](const Feature* f) { return f->soft_bound == 0; }))
      return scaled;
    const std::string ratio =
        graph_.apply("Div", {scaled, by_number([](const Feature& f) {
                               return f.soft_bound == 0 ? HUGE_VAL : f.soft_bound;
                             })});
    const std::string square =
        graph_.apply("Add", {graph_.apply("Mul", {ratio, ratio}), graph_.scalar(1.0)});
    return graph_.apply("Div", {scaled, graph_.apply("Sqrt", {square})});
  }

  // Each bin adds the share of it that lies below the value.
  std::string position(const std::string& value, const std::vector<double>& edges) {
    std::vector<double> widths(edges.size());
    std::adjacent_difference(edges.begin(), edges.end(), widths.begin());
    const std::string past =
        graph_.apply("Sub", {value, graph_.constant(std::vector(edges.begin(), edges.end() - 1))});
    const std::string shares =
        graph_.apply("Div", {past, graph_.constant(std::vector(widths.begin() + 1, widths.end()))});
    return graph_.apply("ReduceSum",
                        {graph_.apply("Clip", {shares, graph_.scalar(0.0), graph_.scalar(1.0)}),
                         graph_.constant(Integers{1})});
  }

  std::string cycles(const std::string& days, const Feature& feature) {
    const Texts turns{graph_.apply("Div", {days, graph_.scalar(days_in_a_year)}),
                      graph_.apply("Div", {graph_.apply("Floor", {days}), graph_.scalar(7.0)}),
                      days};
    Texts waves;
    for (const std::string& turn : std::span(turns).first(feature.cycles())) {
      // A cosine is a sine a quarter turn on; runtimes lack Cos in double precision.
      const std::string phase = graph_.apply("Sub", {turn, graph_.apply("Floor", {turn})});
      const std::string both =
          graph_.apply("Add", {phase, graph_.constant(std::vector{0.0, 0.25})});
      waves.push_back(
          graph_.apply("Sin", {graph_.apply("Mul", {both, graph_.scalar(2 * std::numbers::pi)})}));
    }
    return graph_.apply("Concat", waves, {{"axis", 1}});
  }

  std::string codes_of(const std::string& texts, const std::map<std::string, int>& spellings) {
    Texts keys;
    Integers codes;
    for (const auto& [text, code] : spellings) {
      keys.push_back(text);
      codes.push_back(code);
    }
    return graph_.apply("LabelEncoder", {texts},
                        {{"keys_strings", keys}, {"values_int64s", codes}, {"default_int64", -1}});
  }

  std::string one_hot(const std::string& level, std::size_t levels) {
    Integers all(levels);
    std::iota(all.begin(), all.end(), 0);
    return graph_.apply("Equal", {level, graph_.constant(all)});
  }

  std::string encode_category(std::size_t index) {
    codes_[index] = codes_of(graph_.inputs[index].name, spellings_of(model_, index));
    std::string level = as_matrix(graph_.apply(
        "Min", {codes_[index],
                graph_.scalar(static_cast<std::int64_t>(features_[index].categories.size()))}));
    return features_[index].is_embedded_category ? level
                                                 : one_hot(level, features_[index].levels());
  }

  // The last row of its table, of zeros, is for a key that training never saw.
  std::string look_up(const Statistic& statistic) {
    const std::size_t count = statistic.table().shape(0);
    const std::vector<std::size_t>& features = statistic.features();
    Integers keys;
    Integers rows;
    std::vector<float> values;
    for (std::size_t row = 0; row < count; ++row) {
      keys.push_back(statistic.key_at(row));
      rows.push_back(static_cast<std::int64_t>(row));
      values.insert(values.end(), &statistic.table()(row, 2),
                    &statistic.table()(row, 2) + statistic.width());
    }
    values.resize(values.size() + statistic.width());
    // A code of -1 gives a key that no row has.
    std::string key =
        graph_.apply("Mul", {codes_.at(features.front()), graph_.scalar(Statistic::key_stride)});
    if (features.size() > 1) key = graph_.apply("Add", {key, codes_.at(features.back())});
    const std::string row = graph_.apply("LabelEncoder", {key},
                                         {{"keys_int64s", keys},
                                          {"values_int64s", rows},
                                          {"default_int64", static_cast<std::int64_t>(count)}});
    return graph_.apply("Gather",
                        {graph_.constant(values, {static_cast<std::int64_t>(count + 1),
                                                  static_cast<std::int64_t>(statistic.width())}),
                         row});
  }

  std::int64_t add_block(const std::string& matrix, std::size_t columns) {
    return blocks_.add(graph_.cast(matrix, Type::float32), columns);
  }

  void append(const std::string& matrix, std::size_t columns) {
    std::int64_t next = add_block(matrix, columns);
    std::generate_n(std::back_inserter(order_), columns, [&] { return next++; });
  }

  Graph& graph_;
  const ModelData& model_;
  const std::vector<Feature>& features_;
  std::vector<const Feature*> numbers_;
  std::map<std::size_t, std::string> codes_;  // by feature
  Blocks blocks_;
  Integers order_;
};

}  // namespace

std::string add_features(Graph& graph, const ModelData& model) {
  return FeatureNodes(graph, model).encode();
}

}  // namespace vnet::onnx_graph
