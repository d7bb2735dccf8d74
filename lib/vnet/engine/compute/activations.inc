// Every activation, defined once for configs and for all back ends:
//
//     VNET_ACTIVATION(kind, (its ActivationTraits), its value at x, g times its slope)
//
// The slope is written in `saved`, which is the output or, with `saves_input`, the input.
// activation_formulas.inc lists what a formula may call. The order is that of ActivationKind.

// clang-format off
VNET_ACTIVATION(relu, (.name = "ReLU", .dead_up_to = 0),
    if_positive(x, x, splat(0)),
    if_positive(saved, g, splat(0)))

VNET_ACTIVATION(leaky_relu, (.name = "LeakyReLU", .default_alpha = 0.1, .is_unbounded = true, .dead_up_to = 0),
    if_positive(x, x, splat(alpha) * x),
    if_positive(saved, g, splat(alpha) * g))

VNET_ACTIVATION(tanh, (.name = "Tanh", .flat_beyond = 2),
    tanh_of(x),
    g * (splat(1) - saved * saved))

VNET_ACTIVATION(sigmoid, (.name = "Sigmoid", .flat_beyond = 4),
    sigmoid_of(x),
    g * saved * (splat(1) - saved))

VNET_ACTIVATION(gelu, (.name = "GELU", .saves_input = true, .is_monotone = false, .dead_up_to = -3),
    gelu_of(x),
    g * gelu_slope(saved))

VNET_ACTIVATION(silu, (.name = "SiLU", .saves_input = true, .is_monotone = false, .dead_up_to = -3),
    x * sigmoid_of(x),
    g * sigmoid_of(saved) * (splat(1) + saved * (splat(1) - sigmoid_of(saved))))

VNET_ACTIVATION(elu, (.name = "ELU", .default_alpha = 1.0, .dead_up_to = -3),
    if_positive(x, x, splat(alpha) * expm1_of(x)),
    if_positive(saved, g, g * (saved + splat(alpha))))

VNET_ACTIVATION(sine, (.name = "Sine", .default_alpha = 1.0, .saves_input = true, .is_monotone = false),
    sin_of(splat(alpha) * x),
    g * splat(alpha) * cos_of(splat(alpha) * saved))

VNET_ACTIVATION(softplus, (.name = "Softplus", .saves_input = true, .dead_up_to = -3),
    if_positive(x, x, splat(0)) + log1p_of(exp_of(splat(0) - abs_of(x))),
    g * sigmoid_of(saved))
// clang-format on
