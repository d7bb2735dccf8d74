// The activations for one back end. Include this inside a namespace that defines `Value` (a float
// or a vector of them) with arithmetic, and for it: splat, if_positive, abs_of, exp_of, expm1_of,
// log1p_of (from 0 to 1), tanh_of, sin_of, cos_of, gelu_of and gelu_slope. if_positive(x, a, b)
// gives `a` for a NaN too, so that divergence is never hidden.

[[gnu::always_inline]] VNET_ON_DEVICE inline Value sigmoid_of(Value x) {
  return splat(1) / (splat(1) + exp_of(splat(0) - x));
}

/// Calls `use(value, chain)`. `value(x)` is the activation, and `chain(saved, g)` is `g` times its
/// slope.
template <class Use>
VNET_ON_DEVICE void with_formula(Activation activation, const Use& use) {
  const float alpha = activation.alpha;
  switch (activation.kind) {
#define VNET_ACTIVATION(kind, traits, value, chain) \
  case ActivationKind::kind:                        \
    return use([=](Value x) { return value; }, [=](Value saved, Value g) { return chain; });
#include "vnet/engine/compute/activations.inc"
#undef VNET_ACTIVATION
  }
}
