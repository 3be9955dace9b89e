op "AccumulateBiasGrad" {
  summary = "Adds each channel's sum to a running gradient, which may be of a wider type.",
  attrs = {
    { "T", type = { "bf16", "f32" } },
    { "Acc", type = { "f32", "f64" } },
    { "data_format", enum = { "NHWC", "NCHW" }, default = "NHWC" },
  },
  inputs = {
    { "grad", "T", min_rank = 2 },
    { "running", "Acc", shape = channels_of "grad" },
  },
  outputs = { { "updated", "Acc", shape = channels_of "grad" } },
  layout = { attr = "data_format" },
  effects = {},
  kernel = reduce {
    init = 0,
    merge = function(a, b) return a + b end,
    finish = function(sum, v) return v.running + sum end,
  },
}
