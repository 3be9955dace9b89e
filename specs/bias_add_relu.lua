op "BiasAddRelu" {
  summary = "BiasAdd and then Relu, in one pass and with one rounding.",
  attrs = {
    { "T", type = types.real },
    { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" },
  },
  inputs = {
    { "value", "T", min_rank = 2 },
    { "bias", "T", shape = channels_of "value" },
  },
  outputs = { { "output", "T", shape = same_as "value" } },
  layout = { attr = "data_format", inputs = { "value" }, outputs = { "output" }, on_gpu = "NHWC" },
  effects = {},
  replaces = { "BiasAdd", "Relu" },
  gradient = { "value", "bias", library = "nn" }, -- leave library out in a spec of your own
  kernel = map(function(v) return max(v.value + v.bias, 0) end),
}
