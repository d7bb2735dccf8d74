#pragma once

#include <string_view>

// The part of an exported header that is the same for every model, for `CSource::add`.
namespace vnet::c_routines {

/// The arithmetic of features/feature_inputs.hpp.
inline constexpr std::string_view features = R"(
struct @number {
  @real center, scale, soft_bound, fill, low, high, lowest, highest, trend_start;
  const @real *markers, *edges;
  unsigned short marker_count, edge_count;
  unsigned cycles : 2, flags_missing : 1, held : 1, trend : 1, exposure : 1;
  unsigned calendar : 5; /* a bit each for the week, the month, the day, the weekday and the hour */
};

struct @spelling {
  const char *text;
  int code;
};

struct @category {
  const struct @spelling *spellings; /* sorted by their bytes */
  int spelling_count, levels, embedded, first_rare;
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

static inline float *@encode_calendar(int parts, @real x, float *out) {
  const @real day = floor`(x), weekday = day + 3 - 7 * floor`((day + 3) / 7);
  const @real month = floor`((5 * @day_of_year(day) + 2) / 153);
  const @real found[] = {floor`(@day_of_year(day - weekday + 3) / 7), month,
      @day_of_year(day) - floor`((153 * month + 2) / 5), weekday, floor`((x - day) * 24 + (sizeof x < 8 ? 0.03` : 1e-6`))};
  const int levels[] = {52, 12, 31, 7, 24};
  for (int part = 0; part < 5; ++part) {
    for (int i = 0; i < levels[part] && (parts >> part & 1); ++i)
      *out++ = (float)((int)@clamp(found[part], 0, (@real)levels[part] - 1) == i);
  }
  return out;
}
#endif

static inline float *@encode_number(const struct @number *column, @real x, float *out) {
  const int missing = @is_missing(column, x);
  if (missing) x = column->fill;
  const @real held = column->held ? @clamp(x, column->lowest, column->highest) : x;
  @real scaled = column->scale == 0 ? 0 : (held - column->center) / column->scale;
  scaled = @clamp(scaled, -1e30`, 1e30`);
  if (column->soft_bound != 0) {
    const @real ratio = scaled / column->soft_bound;
    scaled /= sqrt`(1 + ratio * ratio);
  }
  *out++ = (float)($HAS_EXPOSURE && column->exposure ? log`(fmax`(scaled, 1e-20`)) : scaled);
  if (column->edge_count > 0) *out++ = @position(column->edges, column->edge_count, x);
#if $HAS_DATES
  for (int i = 0; i < (int)column->cycles; ++i) {
    const @real turns = i == 0 ? x / 365.2425` : i == 1 ? (floor`(x) - 7 * floor`(x / 7)) / 7 : x;
    *out++ = @sine_of_turns(turns);
    *out++ = @sine_of_turns(turns + 0.25`);
  }
  out = @encode_calendar(column->calendar, x, out);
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

static inline float *@encode_category(const struct @category *column, const char *text, float *out) {
  const int code = @code(column, text), level = code < column->first_rare ? code : column->first_rare;
  if (column->embedded) *out++ = (float)level;
  for (int i = 0; i < column->levels && !column->embedded; ++i) *out++ = (float)(i == level);
  return out;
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

/// One routine for each kind of stage, apart from the activations.
inline constexpr std::string_view stages = R"(
struct @route {
  unsigned kind : 2; /* 0 is copied, 1 a number's position, 2 a category's level, 3 is left out */
  unsigned entries : 30;
};

/* The table has a number's vector at each edge of its bins, and a category's for each level. */
static inline void @embed(const float *x, int count, const struct @route *routes, int number_width,
    int category_width, const @weight *table, const float *scales, float *y) {
  for (int i = 0; i < count; ++i) {
    const int kind = routes[i].kind, entries = routes[i].entries;
    const int width = kind == 1 ? number_width : kind == 2 ? category_width : 0;
    if (kind == 0) *y++ = x[i];
    if (width == 0) continue;
    const int entry = x[i] < 0 ? 0 : (int)x[i] < entries ? (int)x[i] : entries - 1;
    const @weight *row = table + (size_t)entry * (size_t)width;
    for (int j = 0; j < width; ++j) {
      float value = x[i] < 0 ? 0 : (float)row[j];
      if (kind == 1) value += (x[i] - (float)entry) * ((float)row[width + j] - value);
      *y++ = scales ? value * *scales++ : value;
    }
    table += (size_t)(entries + (kind == 1)) * (size_t)width;
  }
}

static inline void @affine(const float *x, int inputs, const @weight *weights, const float *scales,
    const float *bias, float *y, int outputs) {
  for (int j = 0; j < outputs; ++j) y[j] = 0;
  for (int i = 0; i < inputs; ++i, weights += outputs) {
    if (x[i] == 0) continue;
    for (int j = 0; j < outputs; ++j) y[j] += x[i] * (float)weights[j];
  }
  for (int j = 0; j < outputs; ++j) y[j] = (scales ? y[j] * scales[j] : y[j]) + bias[j];
}

/* With a fit of the normal distribution's tail that is good to 1e-7. */
static inline float @gelu(float x) {
  const float size = fabsf(x) < 20 ? fabsf(x) : 20;
  const float terms[] = {-4.91584677e-7f, 6.85717239e-5f, 6.75120815e-6f, 0.00330176673f, 0.0211327639f,
      0.0498682488f, 1};
  float sum = 6.61713357e-7f;
  for (int i = 0; i < 7; ++i) sum = sum * size + terms[i];
  float tail = 1 / sum;
  for (int i = 0; i < 4; ++i) tail *= tail;
  return x * (x > 0 ? 1 - tail / 2 : tail / 2);
}

static inline void @rescale(float *x, int count, const float *mean, const float *scale,
    const float *shift) {
  for (int i = 0; i < count; ++i) x[i] = (x[i] - mean[i]) * scale[i] + shift[i];
}

static inline void @layer_norm(float *x, int count, const float *scale, const float *shift,
    float epsilon) {
  float mean = 0, squares = 0;
  for (int i = 0; i < count; ++i) mean += x[i];
  mean /= (float)count;
  for (int i = 0; i < count; ++i) squares += (x[i] - mean) * (x[i] - mean);
  const float factor = 1 / sqrtf(squares / (float)count + epsilon);
  for (int i = 0; i < count; ++i) x[i] = (x[i] - mean) * factor * scale[i] + shift[i];
}

static inline void @share_out(float *x, int count) {
  float total = 0;
  for (int i = 0; i < count; ++i) total += x[i];
  for (int i = 0; i < count && total != 0; ++i) x[i] /= total;
}

static inline int @largest(const float *x, int count) {
  int best = 0;
  for (int i = 1; i < count; ++i) best = x[i] > x[best] ? i : best;
  return best;
}

static inline void @sort(@real *x, int count) {
  for (int i = 1; i < count; ++i) {
    for (int j = i; j > 0 && x[j] < x[j - 1]; --j) {
      const @real larger = x[j - 1];
      x[j - 1] = x[j];
      x[j] = larger;
    }
  }
}

static inline void @softmax(float *x, int count) {
  const float largest = x[@largest(x, count)];
  for (int i = 0; i < count; ++i) x[i] = expf(x[i] - largest);
  @share_out(x, count);
}
)";

}  // namespace vnet::c_routines
