-- A user's op library. The sources in ../out are what opforge 0.1 made of this file, and stay as they
-- are: they must go on building with today's headers, and a machine with no Lua can build them.

op "ScaleAndBound" {
  summary = "A map with a per-channel input and a scalar.",
  attrs = {
    { "T", type = { "bf16" } },
    { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" },
    { "bound", scalar = "float", default = 0.5 },
  },
  inputs = { { "x", "T", min_rank = 2 }, { "scale", "T", shape = channels_of "x" } },
  outputs = { { "y", "T", shape = same_as "x" } },
  layout = { attr = "data_format", inputs = { "x" }, outputs = { "y" } },
  effects = {},
  kernel = map(function(v) return min(v.x * v.scale, v.bound) end),
}

op "ChannelNorm" {
  summary = "A reduce with a term and a finish.",
  attrs = { { "T", type = { "f32" } }, { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" } },
  inputs = { { "x", "T", min_rank = 2 } },
  outputs = { { "norm", "T", shape = channels_of "x" } },
  layout = { attr = "data_format" },
  effects = {},
  kernel = reduce {
    init = 0,
    term = function(v) return v.x * v.x end,
    merge = function(a, b) return a + b end,
    finish = function(sum) return sqrt(sum) end,
  },
}

op "ShiftedTotal" {
  summary = "An all_reduce whose finish has an input.",
  attrs = { { "T", type = { "f32" } }, { "group_size", scalar = "int" } },
  inputs = { { "part", "T", min_rank = 1 }, { "shift", "T", shape = channels_of "part" } },
  outputs = { { "total", "T", shape = same_as "part" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = all_reduce {
    merge = function(a, b) return a + b end,
    finish = function(x, v) return x + v.shift end,
  },
}
