-- Gradients that reach what those of the shipped ops do not.
local LAYOUT = { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" }
local function add(a, b) return a + b end

op "ChannelNorms" {
  summary = "A reduce whose gradient needs its sums, with inputs of every role.",
  attrs = { LAYOUT },
  inputs = { { "x", "f32" }, { "gain", "bf16", shape = channels_of "x" }, { "shift", "f32", rank = 0 } },
  outputs = { { "norm", "f32", shape = channels_of "x" } },
  layout = { attr = "data_format" },
  effects = {},
  gradient = { "shift", "x", "gain" },
  kernel = reduce {
    init = 0,
    term = function(v) return (v.x - v.shift) * (v.x - v.shift) end,
    merge = add,
    finish = function(sum, v) return where(gt(sum, 0), sqrt(sum), 0) * v.gain + v.shift end,
  },
}

op "WholeLogSum" {
  summary = "A reduce to rank 0 whose gradient needs its sum.",
  inputs = { { "x", "f64" }, { "heat", "f64", rank = 0 } },
  outputs = { { "total", "f64", rank = 0 } },
  effects = {},
  gradient = { "x", "heat" },
  kernel = reduce {
    init = 0,
    term = function(v) return abs(v.x * v.heat) end,
    merge = add,
    finish = function(sum, v) return log1p(sum) * v.heat end,
  },
}

op "LearnedBlend" {
  summary = "A map with a gradient of rank 0, and a broadcast input that keeps a plane's axes apart.",
  attrs = { LAYOUT },
  inputs = { { "x", "f16" }, { "mask", "f16", shape = same_as "x", broadcast = true },
             { "slope", "f16", shape = channels_of "x" }, { "blend", "f16", rank = 0 } },
  outputs = { { "y", "f16", shape = same_as "x" } },
  layout = { attr = "data_format" },
  effects = {},
  gradient = { "slope", "blend" },
  kernel = map(function(v) return max(v.x, v.x * v.slope) * v.mask * v.blend end),
}

op "PeakShare" {
  summary = "A per-row input's gradient, a row's extremes, and an output that has no gradient.",
  attrs = { { "Q", type = { "i8" }, default = "i8" } },
  inputs = { { "x", "f64" }, { "level", "f64", shape = rows_of "x" } },
  outputs = { { "peak", "f64", shape = rows_of "x" }, { "coarse", "Q", shape = same_as "x" },
              { "share", "f64", shape = same_as "x" } },
  effects = {},
  gradient = { "x", "level" },
  kernel = rows(function(v)
    return {
      peak = row_max(v.x) * v.level,
      coarse = cast(v.Q, v.x),
      share = where(gt(v.x, 0), v.x / sqrt(row_sum(v.x * v.x)), 0) + v.level,
    }
  end),
}
