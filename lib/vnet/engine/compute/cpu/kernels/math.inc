// Elementary functions from exactly rounded operations only. Unlike Highway's, they pass a NaN on
// and saturate instead of wrapping.

HWY_INLINE Value if_positive(Value x, Value yes, Value no) {
  return hn::IfThenElse(x <= splat(0), no, yes);
}

HWY_INLINE Value abs_of(Value x) { return hn::Abs(x); }
HWY_INLINE Value max_of(Value a, Value b) { return hn::Max(a, b); }

HWY_INLINE Value clamp(Value x, float bound) {
  return hn::IfThenElse(hn::Abs(x) > splat(bound), hn::CopySignToAbs(splat(bound), x), x);
}

/// Horner's rule, from the highest power down.
template <class... Rest>
HWY_INLINE Value polynomial(Value x, float highest, Rest... rest) {
  Value sum = splat(highest);
  ((sum = fma(sum, x, splat(rest))), ...);
  return sum;
}

/// e^x = power * (1 + excess), where `power` is a power of two.
struct Exponential {
  Value power, excess;
};

HWY_INLINE Exponential split_exponential(Value x) {
  x = clamp(x, 88);  // keeps the exponent within a float's
  // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
  const Value rounder = splat(0x1.8p23F);
  const Value shifted = fma(x, splat(1.44269504F), rounder);
  const Value n = shifted - rounder;
  // ln 2 in two parts, the first so short that its product with n is exact.
  const Value r = fma(n, splat(2.12194440e-4F), fma(n, splat(-0.693359375F), x));
  // A minimax fit of (e^r - 1 - r) / r^2 for |r| <= ln 2 / 2, good to 1.4e-8.
  const Value curve =
      polynomial(r, 0.00138824919F, 0.00836652325F, 0.0416672003F, 0.166665436F, 0.499999982F);
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(Words{}, shifted) + word(127));
  return {hn::BitCast(Floats{}, exponent), fma(curve, r * r, r)};
}

HWY_INLINE Value exp_of(Value x) {
  const Exponential e = split_exponential(x);
  return fma(e.power, e.excess, e.power);
}

HWY_INLINE Value expm1_of(Value x) {
  const Exponential e = split_exponential(x);
  return fma(e.power, e.excess, e.power - splat(1));
}

HWY_INLINE Value tanh_of(Value x) {
  const Value e = expm1_of(x + x);
  return e / (e + splat(2));
}

/// For u in [0, 1], by the series of 2 atanh(u / (2 + u)).
HWY_INLINE Value log1p_of(Value u) {
  const Value s = u / (u + splat(2));
  return s * polynomial(s * s, 2 / 13.F, 2 / 11.F, 2 / 9.F, 2 / 7.F, 2 / 5.F, 2 / 3.F, 2.F);
}

/// For a normal x above 0.
HWY_INLINE Value log_of(Value x) {
  const auto bits = hn::BitCast(Words{}, x);
  const auto exponent = hn::BitCast(Integers{}, hn::ShiftRight<23>(bits) - word(127));
  const Value mantissa = hn::BitCast(Floats{}, (bits & word(0x007fffff)) | word(0x3f800000));
  const Value nan_if_nan = x * splat(0);
  return fma(hn::ConvertTo(Floats{}, exponent), splat(0.693147181F),
             log1p_of(mantissa - splat(1)) + nan_if_nan);
}

HWY_INLINE Value normal_cdf(Value x) {
  // A minimax fit of the upper tail over e^(-x^2 / 2), good to 5e-9.
  const Value t = splat(1) / fma(hn::Abs(x), splat(0.25F), splat(1));
  const Value tail = t * exp_of(splat(-0.5F) * x * x) *
                     polynomial(t, -0.0928338846F, 0.34728352F, -0.2777033F, 0.291754017F,
                                0.0190336367F, 0.113837395F, 0.0986286119F);
  return if_positive(x, splat(1) - tail, tail);
}
