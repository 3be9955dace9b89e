-- Reductions for which the dispatch suite must choose other terms, or allow for rounding.

op "ProductOfTerms" {
  summary = "A reduce that multiplies.",
  attrs = { { "T", type = { "f32", "c64", "c128" } } },
  inputs = { { "x", "T", min_rank = 1 } },
  outputs = { { "product", "T", shape = channels_of "x" } },
  effects = {},
  kernel = reduce { init = 1, merge = function(a, b) return a * b end },
}

op "SumOfRoundedTerms" {
  summary = "A reduce whose terms round, so that their order matters a little.",
  attrs = { { "T", type = { "f32", "c64" } } },
  inputs = { { "x", "T", min_rank = 1 } },
  outputs = { { "sum", "T", shape = channels_of "x" } },
  effects = {},
  kernel = reduce { init = 0, term = function(v) return v.x * 0.3 end, merge = function(a, b) return a + b end },
}

op "MaxByComparison" {
  summary = "A reduce that keeps or drops a NaN according to the order of its merges.",
  attrs = { { "T", type = { "f32", "bf16" } }, { "data_format", enum = { "NHWC", "NCHW" }, default = "NCHW" } },
  inputs = { { "x", "T", min_rank = 2 } },
  outputs = { { "largest", "T", shape = channels_of "x" } },
  layout = { attr = "data_format" },
  effects = {},
  kernel = reduce { init = -math.huge, merge = function(a, b) return where(gt(a, b), a, b) end },
}
