// The arithmetic of data/features/encoder.cpp as ONNX nodes, in double precision as there.

#include <map>
#include <numbers>
#include <numeric>

#include "vnet/data/features/input_layout.hpp"
#include "vnet/use/export/columns.hpp"
#include "vnet/use/export/graph_parts.hpp"

namespace vnet::onnx_graph {
namespace {

Value as_matrix(const Value& column) { return node("Unsqueeze", {column, Integers{1}}); }

Value codes_of(const Value& texts, const std::map<std::string, int>& spellings) {
  Texts keys;
  Integers codes;
  for (const auto& [text, code] : spellings) {
    keys.push_back(text);
    codes.push_back(code);
  }
  return node("LabelEncoder", {texts},
              {{"keys_strings", keys}, {"values_int64s", codes}, {"default_int64", -1}});
}

Integers first_indices(std::size_t count) {
  Integers all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class FeatureNodes {
 public:
  FeatureNodes(Graph& graph, const ModelData& model)
      : model_(model), features_(model.preprocessing.features) {
    for (const Feature& feature : features_) {
      number_index_.push_back(std::ssize(numbers_));
      if (feature.is_numeric() && !feature.part) numbers_.push_back(&feature);
    }
    raw_ = declare_inputs(graph);
    missing_ = find_missing(raw_);
    filled_ = node("Where", {missing_, constant_for_each(numbers_, &Feature::fill), raw_});
  }

  Value encode() {
    for (const InputLayout layout(model_.preprocessing);
         const PlacedBlock& placed : layout.blocks())
      std::visit([&](const auto& one) { this->add(one, placed.feature); }, *placed.block);
    return matrices_.pick(order_);
  }

 private:
  // Returns the numbers and dates as one matrix.
  Value declare_inputs(Graph& graph) {
    if (const auto width = image_width(model_)) {
      Matrices all;
      all.add(graph.input({"input", Type::float32, *width}).cast(Type::float64), *width);
      Integers used;
      for (const Feature& feature : features_)
        used.push_back(static_cast<std::int64_t>(feature.position));
      return all.pick(used);
    }
    Values columns;
    for (std::size_t i = 0; i < features_.size(); ++i) {
      const Feature& feature = features_[i];
      if (feature.part) {
        if (feature.part.index == 0) declare_list(graph, i);
      } else if (feature.is_numeric()) {
        columns.push_back(as_matrix(graph.input({feature.name, Type::float64})));
      } else {
        codes_[i] = codes_of(graph.input({feature.name, Type::text}), spellings_of(model_, i));
      }
    }
    for (std::size_t i = 0; i < features_.size(); ++i) {
      if (features_[i].find<block::Marks>() != nullptr)
        marks_[i] = graph.input({mark_input_name(features_[i]), Type::text});
    }
    return side_by_side(columns);
  }

  // A list stays in floats, since its many values would make doubles a large share of the time.
  void declare_list(Graph& graph, std::size_t first) {
    const List& list = *features_[first].part.list;
    const auto by_part = [&](const auto& value_of) {
      std::vector<float> values;
      for (const Feature& part : std::span(features_).subspan(first, list.size))
        values.push_back(static_cast<float>(value_of(part, part.input_scaling())));
      return Value(values);
    };
    const Value given =
        list.kind == ColumnKind::tags
            ? flags_of_tags(graph.input({list.name, Type::text, Port::any_width}), list)
            : graph.input({list.name, Type::float32, list.size});
    const Value missing = node("IsNaN", {given});
    const Value filled = node(
        "Where", {missing, by_part([](const Feature& part, Scaling) { return part.fill; }), given});
    const Value centers = by_part([](const Feature&, Scaling own) { return own.center; });
    const Value factors =
        by_part([](const Feature&, Scaling own) { return own.scale == 0 ? 0 : 1 / own.scale; });
    lists_[&list] = {matrices_.add((filled - centers) * factors, list.size), missing};
  }

  [[nodiscard]] Value flags_of_tags(const Value& texts, const List& list) const {
    const Value codes = codes_of(texts, spellings_of(list, model_.preprocessing.case_sensitive));
    const Value matches =
        node("Equal", {node("Unsqueeze", {codes, Integers{2}}), first_indices(list.size)});
    return node(
        "Min",
        {node("ReduceSum", {matches.cast(Type::float32), Integers{1}}, {{"keepdims", 0}}), 1.0F});
  }

  [[nodiscard]] Value find_missing(const Value& raw) const {
    Value missing = node("IsNaN", {raw});
    std::size_t most_markers = 0;
    for (const Feature* feature : numbers_)
      most_markers = std::max(most_markers, missing_numbers(model_, *feature).size());
    for (std::size_t i = 0; i < most_markers; ++i) {
      const Value marker = constant_for_each(numbers_, [&](const Feature* feature) {
        const std::vector<double> markers = missing_numbers(model_, *feature);
        return i < markers.size() ? markers[i] : missing_value;
      });
      missing = node("Or", {missing, node("Equal", {raw, marker})});
    }
    return missing;
  }

  // All numbers are scaled at once, so that a wide table needs few nodes.
  [[nodiscard]] Value scale_all() const {
    using block::Scaled;
    std::vector<Scaled> all;
    for (const Feature* feature : numbers_) all.push_back(feature->get<Scaled>());
    Value x = filled_;
    if (std::ranges::any_of(all, &Scaled::is_clamped)) {
      x = node("Max", {x, constant_for_each(all, &Scaled::lowest)});
      x = node("Min", {x, constant_for_each(all, &Scaled::highest)});
    }
    // Dividing by infinity gives the 0 of a constant column, and of one without a soft bound.
    const auto divisor = [](double value) { return value == 0 ? HUGE_VAL : value; };
    x = (x - constant_for_each(all, [](const Scaled& one) { return one.scaling.center; })) /
        constant_for_each(all, [&](const Scaled& one) { return divisor(one.scaling.scale); });
    x = clamp(x, -Scaled::largest, Scaled::largest);
    if (std::ranges::all_of(all, [](const Scaled& one) { return one.soft_bound == 0; })) return x;
    const Value ratio =
        x / constant_for_each(all, [&](const Scaled& one) { return divisor(one.soft_bound); });
    return x / node("Sqrt", {ratio * ratio + 1.0});
  }

  void add(const block::Scaled&, std::size_t feature) {
    if (const ListPart& part = features_[feature].part)
      return order_.push_back(lists_.at(part.list.get()).first +
                              static_cast<std::int64_t>(part.index));
    if (!first_scaled_) first_scaled_ = add_matrix(scale_all(), numbers_.size());
    order_.push_back(*first_scaled_ + number_index_[feature]);
  }

  void add(const block::GapFlag&, std::size_t feature) {
    if (const ListPart& part = features_[feature].part)
      return append(lists_.at(part.list.get()).missing.columns({0}), 1);
    if (!first_flag_) first_flag_ = add_matrix(missing_, numbers_.size());
    order_.push_back(*first_flag_ + number_index_[feature]);
  }

  void add(const block::Unsquashed& unsquashed, std::size_t feature) {
    const block::Scaled& own = unsquashed.scaled;
    const Value clamped = clamp(filled(feature), own.lowest, own.highest);
    append((clamped - own.scaling.center) / own.scaling.scale, 1);
  }

  void add(const block::LogExposure& exposure, std::size_t feature) {
    const Value scaled = filled(feature) / exposure.unit;
    append(node("Log", {clamp(scaled, block::LogExposure::least, block::Scaled::largest)}), 1);
  }

  // Each bin adds the share of it that lies below the value.
  void add(const block::Bins& bins, std::size_t feature) {
    const std::vector starts(bins.edges.begin(), bins.edges.end() - 1);
    std::vector<double> widths;
    for (std::size_t i = 0; i < starts.size(); ++i) widths.push_back(bins.edges[i + 1] - starts[i]);
    const Value shares = clamp((filled(feature) - starts) / widths, 0.0, 1.0);
    append(node("ReduceSum", {shares, Integers{1}}), 1);
  }

  void add(const block::Cycles& cycles, std::size_t feature) {
    const std::array phases = cycle_phases(filled(feature));
    // A cosine is a sine a quarter turn on; runtimes lack Cos in double precision.
    for (const Value& phase : std::span(phases).first(cycles.count()))
      append(node("Sin", {(phase + std::vector{0.0, 0.25}) * (2 * std::numbers::pi)}), 2);
  }

  void add(const block::Calendar& calendar, std::size_t feature) {
    for (const CalendarPart part : calendar.parts)
      append_one_hot(
          calendar_level<Value>(part, filled(feature) + calendar.shift).cast(Type::int64),
          levels_of(part));
  }

  void add(const block::Trend& trend, std::size_t feature) {
    const Value past = filled(feature) - std::vector{trend.start, trend.end};
    append(clamp(past / std::vector{-trend.range, trend.range}, 0.0, block::Trend::reach), 2);
  }

  void add(const block::Marks& marks, std::size_t feature) {
    append_one_hot(as_matrix(codes_of(marks_.at(feature), spellings_of(marks))), marks.width());
  }

  void add(const block::Codes& codes, std::size_t feature) {
    const Value number = raw_.columns({number_index_[feature]});
    const Value whole = floor(clamp(number, -block::Codes::bound, block::Codes::bound));
    const Value key = node("Where", {node("Equal", {number, whole}), whole, block::Codes::bound});
    const Value level =
        index_among({codes.values.begin(), codes.values.end()}, key.cast(Type::int64), -1);
    codes_[feature] = node("Squeeze", {level, Integers{1}});
    if (codes.is_embedded) return append(level, 1);
    append_one_hot(level, codes.values.size());
  }

  void add(const block::OneHot& one_hot, std::size_t feature) {
    append_one_hot(level_among(one_hot.levels, feature), one_hot.levels);
  }

  void add(const block::Lookup& lookup, std::size_t feature) {
    append(level_among(lookup.levels, feature), 1);
  }

  void add(const block::Text&, std::size_t) const { throw text_is_not_exported(model_); }

  void add(const block::TargetEncoding& encoding, std::size_t) {
    const TargetMeans& means = *encoding.means;
    Integers keys;
    std::vector<float> values;
    for (std::size_t row = 0; row < means.table().shape(0); ++row) {
      keys.push_back(means.key_at(row));
      std::copy_n(&means.table()(row, 2), means.width(), std::back_inserter(values));
    }
    // A last row of zeros is for a key that training never saw, as any with a code of -1 is.
    values.resize(values.size() + means.width());
    Value key = codes_.at(encoding.features.front()) * TargetMeans::key_stride;
    if (encoding.features.size() > 1) key = key + codes_.at(encoding.features.back());
    const Value row = index_among(keys, key, std::ssize(keys));
    const Value table(values, {std::ssize(keys) + 1, static_cast<std::int64_t>(means.width())});
    append(node("Gather", {table, row}), means.width());
  }

  void add(const block::Past& past, std::size_t) {
    const auto value_of = [this](const Value& numbers, std::size_t feature) {
      return features_[feature].is_numeric() ? numbers.columns({number_index_[feature]})
                                             : as_matrix(codes_.at(feature)).cast(Type::float64);
    };
    append(past_inputs(*past.panel, std::bind_front(value_of, filled_),
                       std::bind_front(value_of, raw_)),
           past.width());
  }

  [[nodiscard]] Value filled(std::size_t feature) const {
    return filled_.columns({number_index_[feature]});
  }

  [[nodiscard]] Value level_among(std::size_t levels, std::size_t feature) const {
    return as_matrix(node("Min", {codes_.at(feature), static_cast<std::int64_t>(levels) - 1}));
  }

  std::int64_t add_matrix(const Value& matrix, std::size_t columns) {
    return matrices_.add(matrix.cast(Type::float32), columns);
  }

  void append(const Value& matrix, std::size_t columns) {
    std::int64_t next = add_matrix(matrix, columns);
    std::generate_n(std::back_inserter(order_), columns, [&] { return next++; });
  }

  void append_one_hot(const Value& level, std::size_t levels) {
    append(node("Equal", {level, first_indices(levels)}), levels);
  }

  const ModelData& model_;
  const std::vector<Feature>& features_;
  std::vector<const Feature*> numbers_;
  Integers number_index_;         // For each feature, this has its place among `numbers_`.
  Value raw_, missing_, filled_;  // These matrices have a column for each of `numbers_`.
  std::optional<std::int64_t> first_scaled_, first_flag_;
  std::map<std::size_t, Value> codes_, marks_;  // Their keys are the features' indices.
  struct ListInputs {
    std::int64_t first;  // This is the place of its scaled parts among `matrices_`.
    Value missing;
  };
  std::map<const List*, ListInputs> lists_;
  Matrices matrices_;
  Integers order_;
};

}  // namespace

Value index_among(const Integers& keys, const Value& key, std::int64_t if_absent) {
  return node("LabelEncoder", {key},
              {{"keys_int64s", keys},
               {"values_int64s", first_indices(keys.size())},
               {"default_int64", if_absent}});
}

Value add_features(Graph& graph, const ModelData& model) {
  return FeatureNodes(graph, model).encode();
}

}  // namespace vnet::onnx_graph
