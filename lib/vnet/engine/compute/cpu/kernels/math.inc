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

/// Of an angle in whole turns.
HWY_INLINE Value sin_of_turns(Value turns) {
  const Value rest = turns - hn::Round(turns);
  const Value u = hn::CopySignToAbs(hn::Min(hn::Abs(rest), splat(0.5F) - hn::Abs(rest)), rest);
  // A fit on the first quarter turn, good to 1e-8.
  return fma(u, polynomial(u * u, 39.6518685F, -76.5645574F, 81.6016274F, -41.3416646F, 6.2831852F),
             rest * splat(0));
}

HWY_INLINE Value sin_of(Value x) { return sin_of_turns(x * splat(0.159154943F)); }
HWY_INLINE Value cos_of(Value x) { return sin_of_turns(fma(x, splat(0.159154943F), splat(0.25F))); }

/// Beyond 20 the normal distribution's tail is less than any float. Comparing the bits leaves the
/// multipliers free.
HWY_INLINE Value bounded_size(Value x) {
  return hn::BitCast(
      Floats{}, hn::Min(hn::BitCast(Integers{}, hn::Abs(x)), hn::BitCast(Integers{}, splat(20))));
}

/// That tail is 1 / p^16, for this polynomial p in the size. So it takes no exponential.
HWY_INLINE Value tail_root(Value x) {
  // A minimax fit, good to 5e-8 for GELU and 5e-7 for its slope.
  return polynomial(bounded_size(x), 8.50199375e-7F, -2.13465453e-6F, 7.79697488e-5F,
                    -5.11762306e-6F, 0.00345972429F, 0.0220630415F, 0.052076968F, 1.04427378F);
}

HWY_INLINE Value inverse_tail(Value p) {
#pragma GCC unroll 4
  for (int squaring = 0; squaring < 4; ++squaring) p = p * p;
  return p;
}

HWY_INLINE Value gelu_of(Value x, Value p) {
  return hn::IfThenZeroElse(x <= splat(0), x) - bounded_size(x) / inverse_tail(p);
}

/// At -size, the slope is (p - 16 size p') / p^17.
HWY_INLINE Value gelu_slope(Value x, Value p) {
  const Value left =
      polynomial(bounded_size(x), -9.43721306e-5F, 0.00020279218F, -0.00615961016F, 0.000322410253F,
                 -0.162607042F, -0.683954287F, -0.78115452F, 1.04427378F) /
      (inverse_tail(p) * p);
  return if_positive(x, splat(1) - left, left);
}

HWY_INLINE Value gelu_of(Value x) { return gelu_of(x, tail_root(x)); }
HWY_INLINE Value gelu_slope(Value x) { return gelu_slope(x, tail_root(x)); }
