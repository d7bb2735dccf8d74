// The activations of every back end. Include this inside a namespace that defines `Value` (a float
// or a vector of them) with arithmetic, and for it: splat, if_positive, exp_of, expm1_of, tanh_of
// and normal_cdf. if_positive(x, a, b) gives `a` for a NaN too, so that divergence is never hidden.

inline Value sigmoid_of(Value x) { return splat(1) / (splat(1) + exp_of(splat(0) - x)); }

/// Calls `use(value, chain)`. `value(x)` is the activation. `chain(saved, g)` is `g` times its
/// slope, where `saved` is the output if `Activation::slope_from_output()` and else the input.
template <class Use>
void with_formula(Activation activation, const Use& use) {
  const float alpha = activation.alpha;
  switch (activation.kind) {
    case ActivationKind::relu:
      return use([](Value x) { return if_positive(x, x, splat(0)); },
                 [](Value y, Value g) { return if_positive(y, g, splat(0)); });
    case ActivationKind::leaky_relu:
      return use([alpha](Value x) { return if_positive(x, x, splat(alpha) * x); },
                 [alpha](Value y, Value g) { return if_positive(y, g, splat(alpha) * g); });
    case ActivationKind::tanh:
      return use([](Value x) { return tanh_of(x); },
                 [](Value y, Value g) { return g * (splat(1) - y * y); });
    case ActivationKind::sigmoid:
      return use([](Value x) { return sigmoid_of(x); },
                 [](Value y, Value g) { return g * y * (splat(1) - y); });
    case ActivationKind::gelu:
      return use([](Value x) { return x * normal_cdf(x); },
                 [](Value x, Value g) {
                   const Value density = splat(0.39894228F) * exp_of(splat(-0.5F) * x * x);
                   return g * (normal_cdf(x) + x * density);
                 });
    case ActivationKind::silu:
      return use([](Value x) { return x * sigmoid_of(x); },
                 [](Value x, Value g) {
                   const Value s = sigmoid_of(x);
                   return g * s * (splat(1) + x * (splat(1) - s));
                 });
    case ActivationKind::elu:
      return use([alpha](Value x) { return if_positive(x, x, splat(alpha) * expm1_of(x)); },
                 [alpha](Value y, Value g) { return if_positive(y, g, g * (y + splat(alpha))); });
  }
}
