// The losses for one back end. Include this after activation_formulas.inc, in a namespace that also
// defines abs_of, max_of, clamp, fma, log_of and log1p_of (from 0 to 1) for `Value`.

struct LossTerm {
  Value loss, slope;
};

/// The slope of a line with a kink at 0, where it is taken as 0.
[[gnu::always_inline]] VNET_ON_DEVICE inline Value by_sign(Value x, float below, float above) {
  return if_positive(x, splat(above), if_positive(splat(0) - x, splat(below), splat(0)));
}

/// Tweedie's deviance of the mean e^y, in a form that holds at the powers 1 and 2 and near them.
[[gnu::always_inline]] VNET_ON_DEVICE inline LossTerm deviance_of(Value y, Value target,
                                                                  float power) {
  y = clamp(y, LossOptions::log_mean_bound);
  const Value pull = target * exp_of(splat(1 - power) * y);
  const Value push = exp_of(splat(2 - power) * y);
  const Value gap = log_of(max_of(target, splat(1e-30F))) - y;
  const auto rise = [gap](float rate) {
    return rate == 0 ? gap : expm1_of(splat(rate) * gap) / splat(rate);
  };
  const Value half =
      if_positive(target, pull * rise(1 - power) - push * rise(2 - power), push / splat(2 - power));
  return {half + half, splat(2) * (push - pull)};
}

/// Returns `use(term_of)`, where `term_of(output, y, target)` gives a LossTerm. A loop inside `use`
/// is compiled for each loss, and so has no branch on it.
template <class Use>
VNET_ON_DEVICE auto with_loss(const LossOptions& loss, const Use& use) {
  switch (loss.type) {
#define VNET_LOSS(kind, name, config, ...)                                     \
  case LossKind::kind:                                                         \
    return use([&]([[maybe_unused]] std::size_t output, Value y, Value target) \
                   ->LossTerm __VA_ARGS__);
#include "vnet/spec/losses.inc"
#undef VNET_LOSS
  }
  __builtin_unreachable();
}
