#include <fmt/format.h>

#include <map>

#include "vnet/data/features/input_layout.hpp"
#include "vnet/use/export/c_parts.hpp"
#include "vnet/use/export/columns.hpp"

namespace vnet {
namespace {

// The arithmetic of data/features/encoder.cpp, for `CSource::add`.
constexpr std::string_view feature_routines = R"(
struct @number {
  @real center, scale, soft_bound, fill, low, high, lowest, highest, trend_start;
  const @real *markers, *edges;
  unsigned short marker_count, edge_count;
  unsigned cycles : 2, flags_missing : 1, clamped : 1, trend : 1, exposure : 1, unsquashed : 1;
  unsigned calendar : 7; /* a bit for each part of @encode_calendar */
  signed utc_offset : 12; /* in minutes */
};

struct @spelling {
  const char *text;
  int code;
};

struct @category {
  const struct @spelling *spellings; /* sorted by their bytes */
  int spelling_count, levels, embedded, last_level;
};

static inline @real @clamp(@real x, @real low, @real high) {
  return x < low ? low : x > high ? high : x;
}

static inline float @position(const @real *edges, int count, @real x) {
  int bin = 0;
  x = @clamp(x, edges[0], edges[count - 1]);
  while (bin < count - 2 && x >= edges[bin + 1]) ++bin;
  if (x == edges[bin]) return (float)bin;
  return (float)((@real)bin + (x - edges[bin]) / (edges[bin + 1] - edges[bin]));
}

static inline int @is_missing(const struct @number *column, @real x) {
  int missing = isnan(x) != 0;
  for (int i = 0; i < column->marker_count; ++i) missing |= x == column->markers[i];
  return missing;
}

static inline int @is_unusual(const struct @number *column, @real x) {
  if (column->low == column->high) return 0;
  return @is_missing(column, x) ? !column->flags_missing : x < column->low || x > column->high;
}

#if $HAS_DATES
/* Its series, since the library's sine takes kilobytes on a small chip. */
static inline float @sine_of_turns(@real turns) {
  const @real angle = 6.283185307179586` * (turns - floor`(turns + 0.5`));
  @real sum = 1;
  for (int i = 21; i > 1; i -= 2) sum = 1 - sum * angle * angle / (@real)(i * (i - 1));
  return (float)(angle * sum);
}

/* Days since the last first of March. */
static inline @real @day_of_year(@real day) {
  const @real of_era = day + 719468 - 146097 * floor`((day + 719468) / 146097);
  const @real year = floor`((of_era - floor`(of_era / 1460) + floor`(of_era / 36524) - floor`(of_era / 146096)) / 365);
  return of_era - 365 * year - floor`(year / 4) + floor`(year / 100);
}

static inline @real @week_of_year(@real x) {
  const @real day = floor`(x);
  return floor`(@day_of_year(7 * floor`((day + 3) / 7)) / 7);
}

static inline @real @month(@real day) {
  return floor`((5 * @day_of_year(day) + 2) / 153);
}

static inline @real @day_of_month(@real day) {
  return @day_of_year(day) - floor`((153 * @month(day) + 2) / 5);
}

static inline float *@encode_calendar(int parts, @real x, float *out) {
  const @real day = floor`(x), hours = (x - day) * 24 + (sizeof x < 8 ? 0.03` : 1e-6`);
  const @real found[] = {@week_of_year(x), @month(day), @day_of_month(day), day + 3 - 7 * floor`((day + 3) / 7),
      floor`(hours), 1 - @day_of_month(day + 1), floor`((hours - floor`(hours)) * 12)};
  const int levels[] = {52, 12, 31, 7, 24, 2, 12};
  for (int part = 0; part < 7; ++part) {
    for (int i = 0; i < levels[part] && (parts >> part & 1); ++i)
      *out++ = (float)((int)@clamp(found[part], 0, (@real)levels[part] - 1) == i);
  }
  return out;
}
#endif

static inline float *@encode_number(const struct @number *column, @real x, float *out) {
  const int missing = @is_missing(column, x);
  if (missing) x = column->fill;
  const @real clamped = column->clamped ? @clamp(x, column->lowest, column->highest) : x;
  @real scaled = column->scale == 0 ? 0 : (clamped - column->center) / column->scale;
  scaled = @clamp(scaled, -1e30`, 1e30`);
  if (column->soft_bound != 0) {
    const @real ratio = scaled / column->soft_bound;
    scaled /= sqrt`(1 + ratio * ratio);
  }
  *out++ = (float)($HAS_EXPOSURE && column->exposure ? log`(fmax`(scaled, 1e-20`)) : scaled);
  if (column->unsquashed) {
    const @real reach = 3 * (column->highest - column->lowest);
    *out++ = (float)((@clamp(x, column->lowest - reach, column->highest + reach) - column->center) / column->scale);
  }
  if (column->edge_count > 0) *out++ = @position(column->edges, column->edge_count, x);
#if $HAS_DATES
  for (int i = 0; i < (int)column->cycles; ++i) {
    const @real turns = i == 0 ? x / 365.2425` : i == 1 ? (floor`(x) - 7 * floor`(x / 7)) / 7 : x;
    *out++ = @sine_of_turns(turns);
    *out++ = @sine_of_turns(turns + 0.25`);
  }
  out = @encode_calendar(column->calendar, x + (@real)column->utc_offset / 1440, out);
#endif
  if (column->trend) {
    *out++ = (float)@clamp((column->trend_start - x) / (column->highest - column->lowest), 0, 3);
    *out++ = (float)@clamp((x - column->highest) / (column->highest - column->lowest), 0, 3);
  }
  if (column->flags_missing) *out++ = (float)missing;
  return out;
}

static inline int @code(const struct @category *column, const char *text) {
  if (!text) text = "";
  text += strspn(text, " \t\r\n");
  size_t length = strlen(text);
  while (length > 0 && strchr(" \t\r\n", text[length - 1])) --length;
  for (int low = 0, high = column->spelling_count; low < high;) {
    const int middle = (low + high) / 2;
    const char *known = column->spellings[middle].text;
    const int order = strncmp(known, text, length);
    if (order == 0 && known[length] == 0) return column->spellings[middle].code;
    if (order < 0) low = middle + 1; else high = middle;
  }
  return -1;
}

static inline float *@encode_level(int level, int levels, int embedded, float *out) {
  if (embedded) *out++ = (float)level;
  for (int i = 0; i < levels && !embedded; ++i) *out++ = (float)(i == level);
  return out;
}

static inline float *@encode_category(const struct @category *column, const char *text, float *out) {
  const int code = @code(column, text), level = code < column->last_level ? code : column->last_level;
  return @encode_level(level, column->levels, column->embedded, out);
}

static inline long @index_among(const @real *values, long count, @real x) {
  for (long low = 0, high = count; low < high;) {
    const long middle = (low + high) / 2;
    if (values[middle] == x) return middle;
    if (values[middle] < x) low = middle + 1; else high = middle;
  }
  return -1;
}

static inline float *@look_up(const float *table, int rows, int width, int first, int second, float *out) {
  /* Each row of the table has two codes, by which the rows are sorted, and then `width` values. */
  for (int i = 0; i < width; ++i) out[i] = 0;
  for (int low = 0, high = rows; low < high;) {
    const int middle = (low + high) / 2;
    const float *row = table + (size_t)middle * (size_t)(2 + width);
    const int order = (int)row[0] != first ? (int)row[0] - first : (int)row[1] - second;
    if (order == 0) memcpy(out, row + 2, (size_t)width * sizeof(float));
    if (order <= 0) low = middle + 1;
    if (order >= 0) high = middle;
  }
  return out + width;
}
)";

// The statements for a model's own columns fill the two gaps.
constexpr std::string_view feature_functions = R"(
static inline void @encode(const @real *numbers, const char *const *categories, float *x) {{
  (void)numbers, (void)categories;
{}}}

static inline int @unusual(const @real *numbers, const char *const *categories, int *flags) {{
  int count = 0;
  (void)numbers, (void)categories;
{}  for (int i = 0; i < $NUMBERS + $CATEGORIES; ++i) count += flags[i];
  return count;
}}
)";

// These are the sizes of two structs above, on a chip of 32 bits.
constexpr std::size_t spelling_size = 8;
constexpr std::size_t category_size = 20;

// Code for each column would take more flash than data does. So a run of numbers, or one of
// categories, is an array of structs, with one loop over it.
class CFeatureWriter {
 public:
  CFeatureWriter(CSource& source, const ModelData& model)
      : source_(source), model_(model), features_(model.preprocessing.features) {}

  CSpellingBytes write() {
    add_names();
    source_.add(fmt::format(
        "\n/* The rest is internal, apart from @unusual, @predict and what follows that. */\n"
        "#define $HAS_DATES {:d}\n#define $HAS_EXPOSURE {:d}\n{}\n",
        std::ranges::any_of(features_, &Feature::is_time),
        std::ranges::any_of(features_, &Feature::is_exposure), feature_routines));
    for (const InputLayout layout(model_.preprocessing);
         const PlacedBlock& placed : layout.blocks())
      std::visit([&](const auto& one) { this->add(one, placed.feature); }, *placed.block);
    end_run();
    source_.add(fmt::format(feature_functions, encoding_, flagging_));
    return written_;
  }

 private:
  // What a number's blocks put into its `struct @number`.
  struct Number {
    std::size_t feature;
    block::Scaled scaled{};
    std::span<const double> edges{};
    std::optional<double> trend_start{};
    std::size_t cycles = 0;
    int calendar = 0;
    bool flags_gaps = false, is_exposure = false, is_unsquashed = false;
  };

  void add_names() {
    std::vector<std::string> numbers;
    std::vector<std::string> categories;
    for (const Feature& feature : features_) {
      std::vector<std::string>& names = feature.is_numeric() ? numbers : categories;
      places_.push_back(names.size());
      names.push_back(feature.name);
    }
    next_mark_ = categories.size();
    for (const Feature& feature : features_) {
      if (feature.find<block::Marks>() != nullptr) categories.push_back(mark_input_name(feature));
    }
    source_.define_names("number_names", numbers);
    source_.define_names("category_names", categories);
    source_.add(fmt::format("#define $NUMBERS {}\n#define $CATEGORIES {}\n", numbers.size(),
                            categories.size()));
  }

  void add(const block::Scaled& scaled, std::size_t feature) { number(feature).scaled = scaled; }
  void add(const block::Unsquashed&, std::size_t feature) { number(feature).is_unsquashed = true; }
  void add(const block::Bins& bins, std::size_t feature) { number(feature).edges = bins.edges; }
  void add(const block::GapFlag&, std::size_t feature) { number(feature).flags_gaps = true; }

  void add(const block::LogExposure& exposure, std::size_t feature) {
    number(feature).scaled.scaling = {0, exposure.unit};
    number(feature).is_exposure = true;
  }

  void add(const block::Cycles& cycles, std::size_t feature) {
    number(feature).cycles = cycles.count();
  }

  void add(const block::Calendar& calendar, std::size_t feature) {
    for (const CalendarPart part : calendar.parts)
      number(feature).calendar |= 1 << static_cast<int>(part);
  }

  void add(const block::Trend& trend, std::size_t feature) {
    number(feature).trend_start = trend.start;
  }

  void add(const block::Marks& marks, std::size_t) {
    end_run();
    const std::array entry{describe_category(spellings_of(marks), marks.width(), false)};
    encoding_ += fmt::format("  x = @encode_category({}, categories[{}], x);\n",
                             source_.array("struct @category", category_size, entry), next_mark_);
    flagging_ += fmt::format("  flags[$NUMBERS + {}] = 0;\n", next_mark_++);
  }

  void add(const block::Codes& codes, std::size_t feature) {
    end_run();
    codes_[feature] =
        fmt::format("(int)@index_among({}, {}, numbers[{}])", source_.array(codes.values),
                    codes.values.size(), places_[feature]);
    encoding_ += fmt::format("  x = @encode_level({}, {}, {:d}, x);\n", codes_[feature],
                             codes.values.size(), codes.is_embedded);
  }

  void add(const block::OneOf<block::OneHot, block::Lookup> auto& category, std::size_t feature) {
    if (!numbers_.empty()) end_run();
    categories_.push_back(feature);
    entries_.push_back(describe_category(spellings_of(model_, feature), category.levels,
                                         features_[feature].is_embedded()));
  }

  void add(const block::Text&, std::size_t) const { throw text_is_not_exported(model_); }

  void add(const block::TargetEncoding& encoding, std::size_t) {
    end_run();
    const Array& table = encoding.means->table();
    const std::vector<std::size_t>& read = encoding.features;
    encoding_ += fmt::format("  x = @look_up({}, {}, {}, {}, {}, x);\n",
                             source_.array(std::span(table.data(), table.size())), table.shape(0),
                             encoding.width(), codes_.at(read.front()),
                             read.size() > 1 ? codes_.at(read.back()) : "0");
  }

  void add(const block::Past& past, std::size_t) {
    end_run();
    const auto raw = [this](std::size_t feature) {
      return features_[feature].is_numeric() ? fmt::format("numbers[{}]", places_[feature])
                                             : "(@real)" + codes_.at(feature);
    };
    const auto filled = [&](std::size_t feature) {
      if (!features_[feature].is_numeric()) return raw(feature);
      return fmt::format("(isnan({0}) ? {1} : {0})", raw(feature),
                         source_.real(features_[feature].fill));
    };
    encoding_ += add_c_past(source_, *past.panel, filled, raw);
  }

  Number& number(std::size_t feature) {
    if (!categories_.empty()) end_run();
    if (numbers_.empty() || numbers_.back().feature != feature) numbers_.push_back({feature});
    return numbers_.back();
  }

  std::string describe_number(const Number& number) {
    const Feature& feature = features_[number.feature];
    const block::Scaled& scaled = number.scaled;
    const std::vector<double> markers = missing_numbers(model_, feature);
    const std::string marker_array = source_.array(markers);
    auto [low, high] = feature.plausible_bounds();
    if (!std::isfinite(low) || !std::isfinite(high)) low = high = 0;
    const std::vector reals{scaled.scaling.center,
                            scaled.scaling.scale,
                            scaled.soft_bound,
                            feature.fill,
                            low,
                            high,
                            feature.lowest,
                            feature.highest,
                            number.trend_start.value_or(0)};
    return fmt::format("{{{}, {}, {}, {}, {}, {}, {:d}, {:d}, {:d}, {:d}, {:d}, {}, {}}}",
                       join(source_.reals(reals), ", "), marker_array, source_.array(number.edges),
                       markers.size(), number.edges.size(), number.cycles, number.flags_gaps,
                       scaled.is_clamped(), number.trend_start.has_value(), number.is_exposure,
                       number.is_unsquashed, number.calendar,
                       feature.notation.utc_offset.value_or(0));
  }

  std::string describe_category(const std::map<std::string, int>& codes, std::size_t levels,
                                bool is_embedded) {
    std::vector<std::string> spellings;
    for (const auto& [text, code] : codes) {
      spellings.push_back(fmt::format("{{{}, {}}}", CSource::literal(text), code));
      written_.texts += text.size() + 1;
      written_.arrays += spelling_size;
    }
    return fmt::format("{{{}, {}, {}, {:d}, {}}}",
                       source_.array("struct @spelling", spelling_size, spellings), codes.size(),
                       levels, is_embedded, levels - 1);
  }

  void end_run() {
    for (const Number& one : numbers_) entries_.push_back(describe_number(one));
    const std::string loop = fmt::format("  for (int i = 0; i < {}; ++i)", entries_.size());
    if (!numbers_.empty()) {
      const std::string array =
          source_.array("struct @number", 9 * source_.real_bytes() + 16, entries_);
      const std::size_t first = places_[numbers_.front().feature];
      const std::string operands = fmt::format("&{}[i], numbers[{} + i]", array, first);
      encoding_ += fmt::format("{} x = @encode_number({}, x);\n", loop, operands);
      flagging_ += fmt::format("{} flags[{} + i] = @is_unusual({});\n", loop, first, operands);
    } else if (!categories_.empty()) {
      const std::string array = source_.array("struct @category", category_size, entries_);
      const std::size_t first = places_[categories_.front()];
      const std::string operands = fmt::format("&{}[i], categories[{} + i]", array, first);
      encoding_ += fmt::format("{} x = @encode_category({}, x);\n", loop, operands);
      flagging_ +=
          fmt::format("{} flags[$NUMBERS + {} + i] = @code({}) < 0;\n", loop, first, operands);
      for (std::size_t i = 0; i < categories_.size(); ++i)
        codes_[categories_[i]] = fmt::format("@code(&{}[{}], categories[{}])", array, i, first + i);
    }
    numbers_.clear();
    categories_.clear();
    entries_.clear();
  }

  CSource& source_;
  const ModelData& model_;
  const std::vector<Feature>& features_;
  std::vector<std::size_t> places_;  // Each feature's index in `numbers` or in `categories` of C.
  std::size_t next_mark_ = 0;
  // The run that is not yet written has numbers or categories, and an entry for each.
  std::vector<Number> numbers_;
  std::vector<std::size_t> categories_;
  std::vector<std::string> entries_;
  std::map<std::size_t, std::string> codes_;  // This has the expression for each feature's code.
  std::string encoding_, flagging_;           // These are the bodies of @encode and @unusual.
  CSpellingBytes written_;
};

}  // namespace

CSpellingBytes add_c_features(CSource& source, const ModelData& model) {
  return CFeatureWriter(source, model).write();
}

}  // namespace vnet
