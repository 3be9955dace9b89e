local gelu = require "gelu"

op "BiasAddGelu" {
  summary = "BiasAdd and then Gelu, in one pass and with one rounding.",
  attrs = {
    { "T", type = types.float },
    { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" },
  },
  inputs = {
    { "value", "T", min_rank = 2 },
    { "bias", "T", shape = channels_of "value" },
  },
  outputs = { { "output", "T", shape = same_as "value" } },
  layout = { attr = "data_format", inputs = { "value" }, outputs = { "output" }, on_gpu = "NHWC" },
  effects = {},
  replaces = { "BiasAdd", "Gelu" },
  gradient = { "value", "bias", library = "nn" }, -- leave library out in a spec of your own
  kernel = map(function(v) return gelu.kernel.fn { features = v.value + v.bias } end),
}
