op "Mul" {
  summary = "Multiplies two tensors of one shape, element by element.",
  attrs = { { "T", type = types.number } },
  inputs = { { "x", "T" }, { "y", "T", shape = same_as "x" } },
  outputs = { { "z", "T", shape = same_as "x" } },
  effects = {},
  gradient = { "x", "y", library = "nn" }, -- leave library out in a spec of your own
  kernel = map(function(v) return v.x * v.y end),
}
