-- Ops for test_edges.py: int attributes in integer kernels, and names that C has other uses for.
local function mapping(name, attrs, fn)
  op(name) {
    summary = "For a test.",
    attrs = attrs,
    inputs = { { "x", "T" } },
    outputs = { { "y", "T", shape = same_as "x" } },
    effects = {},
    kernel = map(fn),
  }
end

local function cap(v) return min(v.x, v.top) end

mapping("Cap", { { "T", type = types.integer }, { "top", scalar = "int", default = 0 } }, cap)
mapping("UnsignedCap", {
  { "T", type = { "u8", "u64" } },
  { "top", scalar = "int", min = 1, default = 0x9E3779B97F4A7C15 },
}, cap)

mapping("HighCap", { { "T", type = { "u64" } }, { "top", scalar = "int", min = 0x8000000000000000 } }, cap)

local function scale(v) return v.x * v.by end
mapping("Scale", { { "T", type = { "i32", "u32", "i64", "u64" } }, { "by", scalar = "int" } }, scale)
mapping("UnsignedScale", { { "T", type = { "u64" } }, { "by", scalar = "int" } }, scale)

op "Step" {
  summary = "An inner type of the runtime has its C name.",
  inputs = { { "x", "u64", min_rank = 1 } },
  outputs = { { "least", "u64", shape = channels_of "x" } },
  effects = {},
  kernel = reduce { init = 0xFFFFFFFFFFFFFFFF, merge = min },
}

op "View" {
  summary = "Its operands and attributes have the names of macros.",
  attrs = { { "M_LN2l", enum = { "A" }, default = "A" }, { "FP_ZERO", scalar = "float", default = 8 } },
  inputs = { { "M_2_PI", "f32" }, { "MAXFLOAT", "f32", shape = same_as "M_2_PI" } },
  outputs = { { "FP_NAN", "f32", shape = same_as "M_2_PI" }, { "si_pid", "f32", shape = same_as "M_2_PI" } },
  effects = {},
  kernel = map(function(v) return { FP_NAN = v.M_2_PI + v.MAXFLOAT, si_pid = v.M_2_PI * v.FP_ZERO } end),
}

for name, factor in pairs { Sync = 2, Call = 3 } do
  mapping(name, { { "T", type = { "f32" } } }, function(v) return v.x * factor end)
end
