op "Const" {
  summary = "Gives a tensor whose elements are written in an attribute.",
  description = "value lists the elements in row-major order, as in [1,2.5,-inf], or has one for "
    .. "them all. A bool is true or false, and a complex number takes two places. A function "
    .. "evaluates it once, when it is prepared, and copies it to whichever device needs it.",
  attrs = {
    { "dtype", type = { "f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64",
                        "c64", "c128", "bool", "f8e4m3", "f8e5m2" } },
    { "shape", list = "int", default = {} },
    { "value", scalar = "string" },
  },
  inputs = {},
  outputs = { { "output", "dtype", shape = value_of "shape" } },
  effects = {},
  devices = { "cpu" },
  kernel = native "opf_const",
}
