#include "vnet/use/export/c_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "vnet/core/machine.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/use/export/c_parts.hpp"
#include "vnet/use/export/c_routines.hpp"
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
 *
 *   int @unusual(const @real *numbers, const char *const *categories, int *flags);
 *
 * This sets a flag for each number and then each category: 1 if training never saw the like of
 * its value. It returns how many it has set to 1.
 *
 * For most regressions, the end of this file has @predict_interval.
 * It also says how much flash and stack the model needs.
 */
#ifndef $MODEL_H
#define $MODEL_H

#include <math.h>
#include <string.h>

)";

// Whether neighbouring floats near the values are over a hundredth of their spread apart.
bool is_too_fine_for_floats(const Scaling& scaling) {
  return scaling.scale > 0 &&
         std::abs(scaling.center) * std::numeric_limits<float>::epsilon() > scaling.scale / 100;
}

// The caller of a header rounds its numbers to the header's type, so no code within can save them.
std::optional<std::string> column_that_needs_doubles(const Preprocessing& preprocessing) {
  const auto is_rounded = [](double code) { return static_cast<float>(code) != code; };
  for (const Feature& feature : preprocessing.features) {
    if (is_too_fine_for_floats(feature.input_scaling()) ||
        std::ranges::any_of(feature.get<block::Codes>().values, is_rounded))
      return feature.name;
  }
  for (const Target& target : preprocessing.targets.columns) {
    if (is_too_fine_for_floats(target.scaling)) return target.name;
  }
  return std::nullopt;
}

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
    require_enough_digits();
    add_output_names();
    const CSpellingBytes spellings = add_c_features(source_, model_);
    source_.add(fmt::format("\ntypedef {} @weight;\n",
                            source_.precision() == CPrecision::int8 ? "signed char" : "float"));
    source_.add(c_routines::stages);
    source_.add("\n");
    std::size_t stack_floats = 0;
    for (std::size_t i = 0; i < staged_.members.size(); ++i)
      stack_floats =
          std::max(stack_floats, add_c_function(source_, fmt::format("@member{}", i),
                                                staged_.members[i], model_.preprocessing.width()));
    add_predict();
    if (model_.intervals) add_c_intervals(source_, model_);
    CHeader header{{},
                   source_.array_bytes() - spellings.arrays,
                   spellings.arrays + spellings.texts,
                   (stack_floats + model_.preprocessing.width() + output_floats()) * sizeof(float)};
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
  void require_enough_digits() {
    const std::optional<std::string> column = column_that_needs_doubles(model_.preprocessing);
    if (!column) return;
    if (source_.precision() != CPrecision::float64)
      throw Error(Failure::usage,
                  fmt::format("the values of column {} differ only beyond a float's 7 digits",
                              quote(*column)),
                  "pass --precision double, or subtract a fixed amount from that column and train "
                  "again");
    source_.add(
        "/* Some chips' doubles are floats, which have too few digits for these columns. */\n"
        "typedef char @needs_doubles_of_64_bits[sizeof(double) >= 8 ? 1 : -1];\n\n");
  }

  void add_output_names() {
    source_.add(fmt::format(
        "#define $OUTPUTS {}\n#define $THRESHOLD {}\n\n/* Each list ends with a null pointer. */\n",
        targets_.width(), source_.real(model_.threshold)));
    source_.define_names("output_names", targets_.output_names());
  }

  [[nodiscard]] std::size_t output_floats() const {
    return std::max(staged_.outputs, targets_.width());
  }

  // These lines turn the members' mean in `y` into `outputs`.
  [[nodiscard]] std::vector<std::string> output_lines() const {
    const std::size_t count = staged_.outputs;
    if (targets_.reconstructs)
      return {"outputs[0] = 0;", fmt::format("for (int i = 0; i < {0}; ++i) outputs[0] += "
                                             "(@real)((y[i] - x[i]) * (y[i] - x[i])) / {0};",
                                             count)};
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
        fmt::format("float x[{}], y[{}] = {{0}};", model_.preprocessing.width(), output_floats()),
        "@encode(numbers, categories, x);"};
    for (std::size_t i = 0; i < members; ++i)
      lines.push_back(fmt::format("@member{}(x, {}, y);", i,
                                  CSource::literal(static_cast<float>(staged_.weights[i]))));
    if (members > 1)
      lines.push_back(
          fmt::format("for (int i = 0; i < {}; ++i) y[i] /= {};", staged_.outputs, members));
    const OutputFrames frames(model_.preprocessing);
    for (std::size_t i = 0; frames && !targets_.reconstructs && i < staged_.outputs; ++i) {
      const auto [baseline, spread] = c_frame_of(frames, i);
      lines.push_back(fmt::format("y[{0}] = {1} + {2} * y[{0}];", i, baseline, spread));
    }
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
};

}  // namespace

CHeader c_header_of(const ModelData& model, std::string_view name, CPrecision precision) {
  return CWriter(model, name, precision).write();
}

std::string export_c_header(const Model& model, std::string_view name,
                            std::optional<CPrecision> precision) {
  const ModelData& data = model.data();
  constexpr std::size_t bytes_for_a_weight =
      64;  // It is held as a literal, and in two copies of the text.
  Members members = outline_members(data.spec, data.preprocessing, *data.weights);
  require_memory(static_cast<double>(parameter_count(members) * bytes_for_a_weight),
                 "the C header");
  return c_header_of(data, name, precision.value_or(data.shrunk_for.value_or(CPrecision::float64)))
      .text;
}

}  // namespace vnet
