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
