op "Placeholder" {
  summary = "Stands for a value that is fed from outside. Running it is an error.",
  description = "A function's parameters are its placeholders. In shape, -1 is an unknown size, "
    .. "and [-2] an unknown rank.",
  attrs = {
    { "dtype", type = types.all },
    { "shape", list = "int", default = { -2 } },
  },
  inputs = {},
  outputs = { { "output", "dtype", shape = value_of "shape" } },
  effects = {},
  devices = { "cpu" },
  kernel = native "opf_placeholder",
}
