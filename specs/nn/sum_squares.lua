op "SumSquares" {
  summary = "The sum of the squares of all elements, as for a gradient's global norm.",
  attrs = { { "T", type = { "f16", "bf16", "f32" } } },
  inputs = { { "x", "T" } },
  outputs = { { "total", "f32", rank = 0 } },
  effects = {},
  kernel = reduce {
    init = 0,
    term = function(v) return v.x * v.x end,
    merge = function(a, b) return a + b end,
  },
}
