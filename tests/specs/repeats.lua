-- Single and broadcast inputs in the kernels that are not on rows.
local x, single = { "x", "T", min_rank = 2 }, { "single", "T", rank = 0 }
local spread, bias = { "spread", "T", shape = same_as "x", broadcast = true }, { "bias", "T", shape = channels_of "x" }
local format = { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" }
local function add(a, b) return a + b end

op "RepeatsInMap" {
  summary = "A map with an input of every role.",
  attrs = { { "T", type = { "bf16", "i16" } }, format },
  inputs = { x, spread, single, bias },
  outputs = { { "y", "T", shape = same_as "x" } },
  layout = { attr = "data_format", inputs = {}, outputs = {} },
  effects = {},
  kernel = map(function(v) return v.x * v.spread - v.single + v.bias end),
}

op "RepeatsInReduce" {
  summary = "A reduce whose term and finish both read the single input.",
  attrs = { { "T", type = { "bf16", "i32" } }, format },
  inputs = { x, spread, single, bias },
  outputs = { { "y", "T", shape = channels_of "x" } },
  layout = { attr = "data_format", inputs = {}, outputs = {} },
  effects = {},
  kernel = reduce {
    init = 0,
    term = function(v) return v.x * v.spread + v.single end,
    merge = add,
    finish = function(sum, v) return sum * v.single + v.bias end,
  },
}

op "RepeatsInTotal" {
  summary = "A reduce to rank 0, whose output may lie on its single input.",
  attrs = { { "T", type = { "f64", "i8" } } },
  inputs = { { "x", "T" }, spread, single },
  outputs = { { "total", "T", rank = 0 } },
  effects = {},
  kernel = reduce {
    init = 0,
    term = function(v) return v.x * v.spread - v.single end,
    merge = add,
    finish = function(sum, v) return sum + v.single end,
  },
}

op "RepeatsInAllReduce" {
  summary = "An all_reduce whose finish reads inputs that repeat.",
  attrs = { { "T", type = { "f32" } }, { "group_size", scalar = "int" } },
  inputs = { x, spread, single },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = all_reduce { merge = add, finish = function(sum, v) return sum * v.single + v.spread end },
}
