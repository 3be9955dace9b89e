-- Ops that exist to reach every word of the vocabulary, every conversion and every pattern's
-- options. The dispatch suite checks them against the interpreter.

-- Its operands have the names that the templates use for themselves.
op "EveryRealWord" {
  summary = 'Text stays text: */ /* "quotes" \\ ??/ | <b> `ticks` ünïcödé',
  attrs = {
    { "T", type = { "bf16", "f32", "f64", "i8", "i16", "i64", "u8", "u32" } },
    { "step", scalar = "int", default = 3 },
    { "note", scalar = "string", default = 'a "quoted" ??/ */ \\ note' },
    { "axes", list = "int", default = { 1, -2 } },
  },
  inputs = { { "i", "T" }, { "row", "T", shape = same_as "i" } },
  outputs = {
    { "result", "T", shape = same_as "i" },
    { "error", "T", shape = same_as "i" },
    { "t1", "T", shape = same_as "i" },
    { "block", "T", shape = same_as "i" },
  },
  effects = { reads "Clock", writes("Log", { per_device = true }) },
  kernel = map(function(v)
    local x, y = v.i, v.row
    local order = where(lt(x, y), 1, 0) + where(le(x, y), 2, 0) + where(gt(x, y), 4, 0)
    return {
      result = x / y,
      error = fma(x, y, -x) - (y - v.step),
      t1 = where(eq(x, y), min(x, y), max(abs(x), min(y, math.huge))),
      block = order + where(ge(x, y), 8, 0),
    }
  end),
}

op "Hypotenuse" {
  summary = "Mixes types: the widest computes, and each store rounds once.",
  attrs = {
    { "In", type = { "bf16", "f64", "i8", "u64" } },
    { "Out", type = { "f16", "bf16", "f32" } },
    { "data_format", enum = { "NCHW", "NHWC" }, default = "NCHW" },
    { "epsilon", scalar = "float" },
  },
  inputs = { { "leg", "In", shape = channels_of "x" }, { "x", "In", min_rank = 2 } },
  outputs = { { "y", "Out", shape = same_as "x" } },
  layout = { attr = "data_format", inputs = { "x" }, outputs = { "y" } },
  effects = {},
  kernel = map(function(v) return sqrt(v.x * v.x + v.leg * v.leg + v.epsilon) * 0.1 end),
}

op "ComplexWords" {
  summary = "All that complex types have.",
  attrs = { { "T", type = types.complex } },
  inputs = { { "a", "T" }, { "b", "T", shape = same_as "a" } },
  outputs = { { "c", "T", shape = same_as "a" } },
  effects = {},
  kernel = map(function(v) return -v.a * 0.3 - v.b end),
}

op "SelectAndCompare" {
  summary = "Reads and writes conditions.",
  attrs = { { "T", type = { "f16", "f64", "i16" } } },
  inputs = { { "x", "T" }, { "keep", "bool", shape = same_as "x" } },
  outputs = { { "kept", "T", shape = same_as "x" }, { "positive", "bool", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v) return { kept = where(v.keep, v.x, 0), positive = gt(v.x, 0) } end),
}

op "LargestProduct" {
  summary = "A reduce with a term, a merge other than a sum, and two outputs.",
  attrs = {
    { "T", type = { "f16", "f32", "i8" } },
    { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" },
    { "factor", scalar = "int", default = 1 },
  },
  inputs = { { "x", "T", min_rank = 2 }, { "y", "T", shape = same_as "x" } },
  outputs = { { "top", "T", shape = channels_of "x" }, { "negated", "T", shape = channels_of "x" } },
  layout = { attr = "data_format" },
  effects = {},
  kernel = reduce {
    init = -math.huge,
    term = function(v) return v.x * v.y * v.factor end,
    merge = max,
    finish = function(top) return { top = top, negated = -top } end,
  },
}

op "OrderedDifference" {
  summary = "An all_reduce whose merge shows the rank order, with inputs for its finish.",
  attrs = { { "T", type = { "bf16", "i16" } }, { "group_size", scalar = "int" } },
  inputs = {
    { "part", "T", min_rank = 1 },
    { "scale", "T", shape = channels_of "part" },
    { "skip", "T", shape = same_as "part" },
  },
  outputs = { { "whole", "T", shape = same_as "part" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = all_reduce {
    merge = function(a, b) return a * 2 - b end,
    finish = function(x, v) return x * v.scale + v.skip end,
  },
}

op "ExpAndTanh" {
  summary = "Both functions, bare, so that their errors can be measured.",
  attrs = { { "T", type = { "bf16", "f32", "f64" } } },
  inputs = { { "x", "T" } },
  outputs = { { "exp", "T", shape = same_as "x" }, { "tanh", "T", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v) return { exp = exp(v.x), tanh = tanh(v.x) } end),
}

op "ConstantBounds" {
  summary = "min and max with each kind of constant, some of which have a shorter form.",
  attrs = { { "T", type = { "bf16", "f64" } } },
  inputs = { { "x", "T" } },
  outputs = {
    { "a", "T", shape = same_as "x" },
    { "b", "T", shape = same_as "x" },
    { "c", "T", shape = same_as "x" },
    { "d", "T", shape = same_as "x" },
    { "e", "T", shape = same_as "x" },
  },
  effects = {},
  kernel = map(function(v)
    return { a = min(v.x, 0), b = min(-0.0, v.x), c = max(v.x, -0.0), d = max(-1, min(v.x, 1)), e = max(v.x, 0 / 0) }
  end),
}

op "CountTerms" {
  summary = "A reduce whose term reads no input.",
  attrs = { { "T", type = { "f32" } } },
  inputs = { { "x", "T", min_rank = 1 } },
  outputs = { { "count", "T", shape = channels_of "x" } },
  effects = {},
  kernel = reduce { init = 0, term = function() return 1 end, merge = function(a, b) return a + b end },
}
