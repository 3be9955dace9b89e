local ROOT_TWO_OVER_PI = math.sqrt(2 / math.pi)

return op "Gelu" {
  summary = "The Gaussian error linear unit, in its tanh form.",
  attrs = { { "T", type = types.float } },
  inputs = { { "features", "T" } },
  outputs = { { "activations", "T", shape = same_as "features" } },
  effects = {},
  gradient = { "features", library = "nn" }, -- leave library out in a spec of your own
  kernel = map(function(v)
    local x = v.features
    local inner = x * fma(x * x, 0.044715 * ROOT_TWO_OVER_PI, ROOT_TWO_OVER_PI)
    -- Far to the left the last factor is 0, which minus infinity would turn into NaN.
    return 0.5 * max(x, -100) * (1 + tanh(inner))
  end),
}
