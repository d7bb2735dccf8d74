#pragma once

#include <string_view>

// The part of an exported header that is the same for every model, for `CSource::add`.
namespace vnet::c_routines {

/// One routine for each kind of stage, apart from the activations.
inline constexpr std::string_view stages = R"(
/* Four times an input's count of entries, plus its kind: 0 is copied, 1 is a number's position,
 * 2 is a category's level, and 3 is left out. */
typedef unsigned long @route;

/* The table has a number's vector at each edge of its bins, and a category's for each level. */
static inline void @embed(const float *x, int count, const @route *routes, int number_width,
    int category_width, const @weight *table, const float *scales, float *y) {
  for (int i = 0; i < count; ++i) {
    const int kind = (int)(routes[i] % 4), entries = (int)(routes[i] / 4);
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
