op "BiasAddGrad" {
  summary = "Sums out_backprop over every axis but the channel axis: the gradient of BiasAdd's bias.",
  attrs = {
    { "T", type = types.number },
    { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" },
  },
  inputs = { { "out_backprop", "T", min_rank = 2 } },
  outputs = { { "output", "T", shape = channels_of "out_backprop" } },
  -- No operand is listed: a transpose would change the order of the sum, and so its bits.
  layout = { attr = "data_format" },
  effects = {},
  kernel = reduce { init = 0, merge = function(a, b) return a + b end },
}
