op "Cast" {
  summary = "Converts x to the type DstT, rounding to nearest even.",
  description = "To an integer or an fp8 it saturates, and to an integer a NaN gives 0.",
  attrs = {
    { "T", type = { "f16", "bf16", "f32", "f64", "i8", "f8e4m3", "f8e5m2" } },
    { "DstT", type = { "f16", "bf16", "f32", "f64", "i8", "i32", "i64", "f8e4m3", "f8e5m2" } },
  },
  inputs = { { "x", "T" } },
  outputs = { { "y", "DstT", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v) return cast(v.DstT, v.x) end),
}
