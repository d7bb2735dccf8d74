#pragma once

#include <string_view>

// The part of an exported header that is the same for every model, for `CSource::add`.
namespace vnet::c_routines {

/// The arithmetic of features/feature_inputs.hpp.
inline constexpr std::string_view features = R"(
struct @number {
  double center, scale, soft_bound, fill, low, high, lowest, highest, trend_start;
  const double *markers, *edges;
  int marker_count, edge_count, cycles, flags_missing, held, trend;
  int calendar; /* a bit each for the week, the month, the day, the weekday and the hour */
};

struct @spelling {
  const char *text;
  int code;
};

struct @category {
  const struct @spelling *spellings; /* sorted by their bytes */
  int spelling_count, levels, embedded, first_rare;
};

static inline double @clamp(double x, double low, double high) {
  return x < low ? low : x > high ? high : x;
}

static inline float @position(const double *edges, int count, double x) {
  int bin = 0;
  x = @clamp(x, edges[0], edges[count - 1]);
  while (bin < count - 2 && x >= edges[bin + 1]) ++bin;
  return (float)(bin + (x - edges[bin]) / (edges[bin + 1] - edges[bin]));
}

static inline int @is_missing(const struct @number *column, double x) {
  int missing = isnan(x) != 0;
  for (int i = 0; i < column->marker_count; ++i) missing |= x == column->markers[i];
  return missing;
}

static inline int @is_unusual(const struct @number *column, double x) {
  if (column->low == column->high) return 0;
  return @is_missing(column, x) ? !column->flags_missing : x < column->low || x > column->high;
}

#if $HAS_DATES
/* Days since the last first of March. */
static inline double @day_of_year(double day) {
  const double of_era = day + 719468 - 146097 * floor((day + 719468) / 146097);
  const double year = floor((of_era - floor(of_era / 1460) + floor(of_era / 36524) - floor(of_era / 146096)) / 365);
  return of_era - 365 * year - floor(year / 4) + floor(year / 100);
}

static inline float *@encode_calendar(int parts, double x, float *out) {
  const double day = floor(x), weekday = day + 3 - 7 * floor((day + 3) / 7);
  const double month = floor((5 * @day_of_year(day) + 2) / 153);
  const double found[] = {floor(@day_of_year(day - weekday + 3) / 7), month,
      @day_of_year(day) - floor((153 * month + 2) / 5), weekday, floor((x - day) * 24 + 1e-6)};
  const int levels[] = {52, 12, 31, 7, 24};
  for (int part = 0; part < 5; ++part) {
    for (int i = 0; i < levels[part] && (parts >> part & 1); ++i)
      *out++ = (float)(@clamp(found[part], 0, levels[part] - 1) == i);
  }
  return out;
}
#endif

static inline float *@encode_number(const struct @number *column, double x, float *out) {
  const int missing = @is_missing(column, x);
  if (missing) x = column->fill;
  const double held = column->held ? @clamp(x, column->lowest, column->highest) : x;
  double scaled = column->scale == 0 ? 0 : (held - column->center) / column->scale;
  scaled = @clamp(scaled, -1e30, 1e30);
  if (column->soft_bound != 0) {
    const double ratio = scaled / column->soft_bound;
    scaled /= sqrt(1 + ratio * ratio);
  }
  *out++ = (float)scaled;
  if (column->edge_count > 0) *out++ = @position(column->edges, column->edge_count, x);
#if $HAS_DATES
  for (int i = 0; i < column->cycles; ++i) {
    const double turns = i == 0 ? x / 365.2425 : i == 1 ? floor(x) / 7 : x;
    const double angle = 6.283185307179586 * (turns - floor(turns));
    *out++ = (float)sin(angle);
    *out++ = (float)cos(angle);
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
  int kind; /* 0 is copied, 1 a number's position, 2 a category's level, 3 is left out */
  int first_entry, entries, width;
};

static inline void @embed(const float *x, int count, const struct @route *routes, const float *sums,
    const float *steps, const float *categories, float *y) {
  for (int i = 0; i < count; ++i) {
    const struct @route route = routes[i];
    if (route.kind == 0) *y++ = x[i];
    if (route.kind == 0 || route.kind == 3) continue;
    const int entry = x[i] < 0 ? 0 : (int)x[i] < route.entries ? (int)x[i] : route.entries - 1;
    const size_t first = (size_t)(route.first_entry + entry) * (size_t)route.width;
    for (size_t j = first; j < first + (size_t)route.width; ++j) {
      if (route.kind == 1) *y++ = sums[j] + (x[i] - (float)entry) * steps[j];
      if (route.kind == 2) *y++ = x[i] < 0 ? 0 : categories[j];
    }
  }
}

static inline void @affine(const float *x, int inputs, const float *weights, const float *bias,
    float *y, int outputs) {
  for (int j = 0; j < outputs; ++j) y[j] = 0;
  for (int i = 0; i < inputs; ++i, weights += outputs) {
    if (x[i] == 0) continue;
    for (int j = 0; j < outputs; ++j) y[j] += x[i] * weights[j];
  }
  for (int j = 0; j < outputs; ++j) y[j] += bias[j];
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

static inline void @sort(double *x, int count) {
  for (int i = 1; i < count; ++i) {
    for (int j = i; j > 0 && x[j] < x[j - 1]; --j) {
      const double larger = x[j - 1];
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
