// Every loss, defined once for configs and for all back ends:
//
//     VNET_LOSS(kind, name, (its alias and keys), {the body of a function that returns a LossTerm})
//
// The body gives the value and the slope for one output `y` and its `target`. It also sees the
// LossOptions as `loss`, and the position of the `output`. engine/compute/loss_formulas.inc lists
// what it may call. The keys are declared as in training_keys.cpp. The order is that of LossKind.

// clang-format off

// Its `y` is the logarithm of the softmax, and its slope is by the logit.
VNET_LOSS(categorical_cross_entropy, "CategoricalCrossEntropy",
    (.alias = "SparseCategoricalCrossEntropy", .keys = {smoothing}), {
  return {splat(-1) * target * y, exp_of(y) - target};
})

VNET_LOSS(binary_cross_entropy, "BinaryCrossEntropy", (.keys = {smoothing}), {
  const Value softplus = if_positive(y, y, splat(0)) + log1p_of(exp_of(splat(0) - abs_of(y)));
  return {softplus - y * target, sigmoid_of(y) - target};
})

VNET_LOSS(mean_squared_error, "MeanSquaredError", (.alias = "MSE"), {
  const Value error = y - target;
  return {error * error, error + error};
})

VNET_LOSS(mean_absolute_error, "MeanAbsoluteError", (.alias = "MAE"), {
  const Value error = y - target;
  return {abs_of(error), by_sign(error, -1, 1)};
})

VNET_LOSS(huber, "Huber",
    (.keys = {key("delta", &LossOptions::delta, above(0), "Where the loss turns linear.",
                  Written::always)}), {
  const Value error = y - target;
  const Value clipped = clamp(error, static_cast<float>(loss.delta));
  return {clipped * fma(clipped, splat(-0.5F), error), clipped};
})

VNET_LOSS(quantile, "Quantile", (.keys = {quantiles_key()}), {
  const Value error = y - target;
  const float level = loss.quantile_of(output);
  const Value slope = by_sign(error, -level, 1 - level);
  return {slope * error, slope};
})

VNET_LOSS(poisson, "Poisson", (), {
  return deviance_of(y, target, 1);
})

VNET_LOSS(tweedie, "Tweedie",
    (.keys = {key("power", &LossOptions::power, number({.low = 1, .high = 2}),
                  "The variance grows with the mean to this power.", Written::always)}), {
  return deviance_of(y, target, static_cast<float>(loss.power));
})
// clang-format on
