#include "vnet/use/export/c_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "vnet/core/array.hpp"
#include "vnet/use/export/c_routines.hpp"
#include "vnet/use/export/c_stages.hpp"
#include "vnet/use/export/c_values.hpp"
#include "vnet/use/export/columns.hpp"
#include "vnet/use/export/export.hpp"

namespace vnet {
namespace {

constexpr std::string_view c_introduction =
    R"(/* A model exported by vnet. C99; link with -lm. It allocates nothing and keeps no state.
 *
 *   int @predict(const @real *numbers, const char *const *categories, @real *outputs);
 *
 * numbers     $NUMBERS values, in the order of @number_names.
 *             NAN is a missing one, and a date is a count of days since 1970-01-01.
 * categories  $CATEGORIES texts in UTF-8, in the order of @category_names.
 *             A null pointer is a missing one. One named "x mark" takes what stood beside the
 *             number x or in its place, such as "<", a second unit or a word for a gap.
 * outputs     Gets $OUTPUTS values, in the order of @output_names:
 *             the probabilities of the classes, or the targets in the units of the data.
 *
 * It returns the index of the predicted class, or -1 if the model picks none.
 * The end of this file has @unusual and, for most regressions, @predict_interval.
 * It also says how much flash and stack the model needs.
 */
#ifndef $MODEL_H
#define $MODEL_H

#include <math.h>
#include <string.h>

)";

// Of the structs in c_routines.hpp.
constexpr std::size_t spelling_size = 8;
constexpr std::size_t category_size = 20;

class CWriter {
 public:
  CWriter(const ModelData& model, std::string_view name, CPrecision precision)
      : model_(model),
        targets_(model.preprocessing.targets),
        staged_(staged_model(model)),
        source_(name, precision) {}

  CHeader write() {
    source_.add(c_introduction);
    source_.add(fmt::format("typedef {} @real;\n\n",
                            source_.precision() == CPrecision::float64 ? "double" : "float"));
    add_names();
    source_.add("\n/* The rest is internal, apart from @predict and what follows it. */\n");
    source_.add(fmt::format(
        "#define $HAS_DATES {:d}\n",
        std::ranges::count(model_.preprocessing.features, ColumnKind::date, &Feature::kind) > 0));
    source_.add(
        fmt::format("#define $HAS_EXPOSURE {:d}\ntypedef {} @weight;\n",
                    std::ranges::any_of(model_.preprocessing.features, &Feature::is_exposure),
                    source_.precision() == CPrecision::int8 ? "signed char" : "float"));
    source_.add(c_routines::features);
    source_.add(c_routines::stages);
    source_.add("\n");
    add_encoder();
    std::size_t stack_floats = 0;
    for (std::size_t i = 0; i < staged_.members.size(); ++i)
      stack_floats =
          std::max(stack_floats, add_c_function(source_, fmt::format("@member{}", i),
                                                staged_.members[i], model_.preprocessing.width()));
    add_predict();
    source_.add(
        fmt::format("\n/* Sets a flag for each number and then each category: 1 if training never "
                    "saw the like of its\n * value. Returns how many it has set to 1. */\n"
                    "static inline int @unusual(const @real *numbers, const char *const "
                    "*categories, int *flags) {{\n"
                    "  int count = 0, *number = flags, *category = flags + $NUMBERS;\n"
                    "  (void)numbers, (void)categories, (void)number, (void)category;\n{}"
                    "  for (int i = 0; i < $NUMBERS + $CATEGORIES; ++i) count += flags[i];\n  "
                    "return count;\n}}\n",
                    flagging_));
    if (model_.intervals) add_c_intervals(source_, model_);
    CHeader header{
        {},
        source_.array_bytes() - spelling_bytes_,
        spelling_bytes_ + text_bytes_,
        (stack_floats + model_.preprocessing.width() + model_.targets().width()) * sizeof(float)};
    source_.add(fmt::format(R"(
/* Bytes on a chip of 32 bits. Flash also takes the code, which is a few kilobytes for one network. */
#define $FLASH_FOR_PARAMETERS {}
#define $FLASH_FOR_CATEGORY_NAMES {}
#define $STACK_FOR_ARRAYS {} /* in @predict */

#endif
)",
                            header.parameter_bytes, header.name_bytes, header.stack_bytes));
    source_.drop_unused_functions(
        std::array<std::string_view, 3>{"predict", "unusual", "predict_interval"});
    header.text = source_.text();
    return header;
  }

 private:
  void add_names() {
    std::vector<std::string> numbers;
    std::vector<std::string> categories;
    for (const Feature& feature : model_.preprocessing.features)
      (feature.kind == ColumnKind::category ? categories : numbers).push_back(feature.name);
    for (const Feature& feature : model_.preprocessing.features) {
      if (!feature.marks.empty()) categories.push_back(mark_input_name(feature));
    }
    source_.add(fmt::format(
        "#define $NUMBERS {}\n#define $CATEGORIES {}\n#define $OUTPUTS {}\n#define $THRESHOLD "
        "{}\n\n"
        "/* Each list ends with a null pointer. */\n",
        numbers.size(), categories.size(), model_.targets().width(),
        source_.real(model_.threshold)));
    const auto define = [&](const char* name, const std::vector<std::string>& names) {
      std::vector<std::string> items = c_literals(names);
      items.emplace_back("0");
      source_.define("const char *", name, items);
    };
    define("number_names", numbers);
    define("category_names", categories);
    define("output_names", model_.targets().output_names());
  }

  std::string describe_number(const Feature& feature) {
    const std::vector<double> markers = missing_numbers(model_, feature);
    const std::string marker_array = source_.array(markers);
    const auto [low, high] = feature.plausible_bounds();
    int calendar = 0;
    for (const CalendarPart part : feature.calendar) calendar |= 1 << static_cast<int>(part);
    const bool is_bounded = std::isfinite(low) && std::isfinite(high);
    const std::vector reals{feature.scaling.center, feature.scaling.scale, feature.soft_bound,
                            feature.fill,           is_bounded ? low : 0,  is_bounded ? high : 0,
                            feature.lowest,         feature.highest,       feature.trend_start()};
    return fmt::format("{{{}, {}, {}, {}, {}, {}, {:d}, {:d}, {:d}, {:d}, {}}}",
                       join(source_.reals(reals), ", "), marker_array, source_.array(feature.edges),
                       markers.size(), feature.edges.size(), feature.cycles(),
                       feature.flags_missing, feature.is_held, feature.trend.has_value(),
                       feature.is_exposure, calendar);
  }

  std::string spelling_array(const std::map<std::string, int>& codes) {
    std::vector<std::string> spellings;
    for (const auto& [text, code] : codes)
      spellings.push_back(fmt::format("{{{}, {}}}", CSource::literal(text), code));
    for (const auto& [text, code] : codes) text_bytes_ += text.size() + 1;
    spelling_bytes_ += spelling_size * codes.size();
    return fmt::format("{}, {}", source_.array("struct @spelling", spelling_size, spellings),
                       spellings.size());
  }

  std::string describe_category(std::size_t index) {
    const Feature& feature = model_.preprocessing.features[index];
    return fmt::format("{{{}, {}, {:d}, {}}}", spelling_array(spellings_of(model_, index)),
                       feature.levels(), feature.is_embedded_category, feature.categories.size());
  }

  std::string describe_marks(const Feature& feature) {
    return fmt::format("{{{0}, {1}, 0, {1}}}", spelling_array(spellings_of_marks(feature)),
                       feature.marks.size());
  }

  void add_encoder() {
    const std::vector<Feature>& features = model_.preprocessing.features;
    const auto is_category = [&](std::size_t i) {
      return features[i].kind == ColumnKind::category;
    };
    std::map<std::size_t, std::string> codes;  // by feature, as an expression after all are encoded
    auto later_categories = std::ranges::count(features, ColumnKind::category, &Feature::kind);
    auto next_mark = later_categories;
    std::string code;
    if (std::ranges::any_of(features, [](const Feature& one) { return !one.marks.empty(); }))
      code = fmt::format("  const char *const *marks = categories + {};\n", next_mark);
    for (std::size_t first = 0, end = 0; first < features.size();
         first = end) {  // a run of one kind
      const bool category = is_category(first);
      std::vector<std::string> columns;
      for (; end < features.size() && is_category(end) == category &&
             (end == first || features[end - 1].marks.empty());
           ++end)
        columns.push_back(category ? describe_category(end) : describe_number(features[end]));
      const std::string kind = category ? "category" : "number";
      const std::string array = source_.array(
          "struct @" + kind, category ? category_size : 9 * source_.real_bytes() + 16, columns);
      code += fmt::format("  for (int i = 0; i < {}; ++i) x = @encode_{}(&{}[i], *{}++, x);\n",
                          columns.size(), kind, array, category ? "categories" : "numbers");
      if (!features[end - 1].marks.empty()) {
        code += fmt::format("  x = @encode_category({}, *marks++, x);\n",
                            source_.array("struct @category", category_size,
                                          std::vector{describe_marks(features[end - 1])}));
        flagging_ += fmt::format("  flags[$NUMBERS + {}] = 0;\n", next_mark++);
      }
      flagging_ += fmt::format("  for (int i = 0; i < {}; ++i) *{}++ = {};\n", columns.size(), kind,
                               category ? fmt::format("@code(&{}[i], *categories++) < 0", array)
                                        : fmt::format("@is_unusual(&{}[i], *numbers++)", array));
      for (std::size_t i = first; i < end && category; ++i)
        codes[i] =
            fmt::format("@code(&{}[{}], categories[-{}])", array, i - first, later_categories--);
    }
    for (const auto& statistic : model_.preprocessing.statistics) {
      const Array& table = statistic->table();
      const std::vector<std::size_t>& columns = statistic->features();
      code += fmt::format("  x = @look_up({}, {}, {}, {}, {}, x);\n",
                          source_.array(std::span(table.data(), table.size())), table.shape(0),
                          statistic->width(), codes[columns.front()],
                          columns.size() > 1 ? codes[columns.back()] : "0");
    }
    source_.add(
        fmt::format("\nstatic inline void @encode(const @real *numbers, const char *const "
                    "*categories, float *x) {{\n"
                    "  (void)numbers, (void)categories;\n{}}}\n\n",
                    code));
  }

  // From the mean of the members in `y` to `outputs`.
  [[nodiscard]] std::vector<std::string> output_lines() const {
    const std::size_t count = staged_.outputs;
    std::vector<std::string> lines;
    if (staged_.link == Link::softmax) lines.push_back(fmt::format("@softmax(y, {});", count));
    if (staged_.link == Link::sigmoid)
      lines.push_back(c_activation({ActivationKind::sigmoid}, "y", count));
    if (targets_.form == TargetForm::values) {
      std::ranges::move(c_value_lines(source_, targets_), std::back_inserter(lines));
      return lines;
    }
    if (count < model_.targets().width())
      lines.insert(lines.end(), {"y[1] = y[0];", "y[0] = 1 - y[1];"});
    if (count == model_.targets().width() && targets_.picks_one_class() &&
        staged_.link != Link::softmax)
      lines.push_back(fmt::format("@share_out(y, {});", count));
    lines.emplace_back("for (int i = 0; i < $OUTPUTS; ++i) outputs[i] = (@real)y[i];");
    return lines;
  }

  [[nodiscard]] std::string decision() const {
    if (!targets_.picks_one_class()) return "-1";
    if (!targets_.is_binary()) return "@largest(y, $OUTPUTS)";
    return fmt::format("outputs[{0}] >= $THRESHOLD ? {0} : {1}", targets_.positive,
                       1 - targets_.positive);
  }

  void add_predict() {
    const std::size_t members = staged_.members.size();
    std::vector<std::string> lines{
        fmt::format("float x[{}], y[$OUTPUTS] = {{0}};", model_.preprocessing.width()),
        "@encode(numbers, categories, x);"};
    for (std::size_t i = 0; i < members; ++i)
      lines.push_back(fmt::format("@member{}(x, {}, y);", i,
                                  CSource::literal(static_cast<float>(staged_.weights[i]))));
    if (members > 1)
      lines.push_back(fmt::format("for (int i = 0; i < $OUTPUTS; ++i) y[i] /= {};", members));
    std::ranges::move(output_lines(), std::back_inserter(lines));
    source_.add(fmt::format(

        "static inline int @predict(const @real *numbers, const char *const *categories, @real "
        "*outputs) {{\n"
        "  {}\n  return {};\n}}\n",
        join(lines, "\n  "), decision()));
  }

  const ModelData& model_;
  const Targets& targets_;
  StagedModel staged_;
  CSource source_;
  std::string flagging_;  // the statements of @unusual
  std::size_t spelling_bytes_ = 0;
  std::size_t text_bytes_ = 0;
};

}  // namespace

CHeader c_header_of(const ModelData& model, std::string_view name, CPrecision precision) {
  return CWriter(model, name, precision).write();
}

std::string export_c_header(const Model& model, std::string_view name) {
  return export_c_header(model, name, CPrecision::float64);
}

std::string export_c_header(const Model& model, std::string_view name, CPrecision precision) {
  return c_header_of(model.data(), name, precision).text;
}

}  // namespace vnet
