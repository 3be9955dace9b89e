op "Relu" {
  summary = "Replaces negative elements by zero. NaN stays NaN, and -0 gives +0.",
  attrs = { { "T", type = types.real } },
  inputs = { { "features", "T" } },
  outputs = { { "activations", "T", shape = same_as "features" } },
  effects = {},
  gradient = { "features", library = "nn" }, -- leave library out in a spec of your own
  kernel = map(function(v) return max(v.features, 0) end),
}
