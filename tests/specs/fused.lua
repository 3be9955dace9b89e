-- Fused ops for the fuse pass's tests. Their chains are of built-in ops, which are another library.
local function fused(name, replaces, inputs, fn)
  op(name) {
    summary = "Stands for a chain of ops.",
    attrs = {
      { "T", type = { "bf16", "f32" } },
      { "data_format", enum = { "NCHW", "NHWC" }, default = "NCHW" }, -- unlike BiasAdd's
    },
    inputs = inputs,
    outputs = { { "y", "T", shape = same_as "x" } },
    layout = { attr = "data_format" },
    effects = {},
    replaces = replaces,
    kernel = map(fn),
  }
end

local x, bias = { "x", "T", min_rank = 2 }, { "bias", "T", shape = channels_of "x" }
local gate, shift = { "gate", "T", shape = same_as "x" }, { "shift", "T", shape = channels_of "x" }

fused("GatedRelu", { "BiasAdd", "Relu", "Mul" }, { x, bias, gate },
  function(v) return max(v.x + v.bias, 0) * v.gate end)

fused("TwoBiases", { "BiasAdd", "BiasAdd" }, { x, bias, shift },
  function(v) return v.x + v.bias + v.shift end)

fused("FalselyDeclared", { "Relu", "Gelu" }, { x }, function(v) return max(v.x, 0) end)

op "ThroughBf16" {
  summary = "Stands for two casts, but only for those to bf16 and back.",
  inputs = { { "x", "f32" } },
  outputs = { { "y", "f32", shape = same_as "x" } },
  effects = {},
  replaces = { "Cast", "Cast" },
  kernel = map(function(v) return cast("f32", cast("bf16", v.x)) end),
}
