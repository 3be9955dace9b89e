op "Placeholder" {
  summary = "Stands for a value that is fed from outside. Running it is an error.",
  description = "A function's parameters are its placeholders. In shape, -1 is an unknown size, "
    .. "and [-2] an unknown rank.",
  attrs = {
    { "dtype", type = { "f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64",
                        "c64", "c128", "bool", "f8e4m3", "f8e5m2" } },
    { "shape", list = "int", default = { -2 } },
  },
  inputs = {},
  outputs = { { "output", "dtype", shape = value_of "shape" } },
  effects = {},
  devices = { "cpu" },
  kernel = native "opf_placeholder",
}
