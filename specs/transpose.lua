op "Transpose" {
  summary = "Permutes the axes: axis i of y is axis perm[i] of x.",
  attrs = {
    { "T", type = { "f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64",
                    "c64", "c128", "bool", "f8e4m3", "f8e5m2" } },
    { "Tperm", type = { "i32", "i64" } },
  },
  inputs = {
    { "x", "T" },
    { "perm", "Tperm", rank = 1, host = true },
  },
  outputs = { { "y", "T", shape = permuted("x", { by = "perm" }) } },
  effects = {},
  kernel = native "opf_transpose",
}
