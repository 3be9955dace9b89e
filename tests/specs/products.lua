op "TwoProducts" {
  summary = "A product of matrices with two sums, whose terms read an input of every role.",
  attrs = { { "T", type = { "bf16" } }, { "shift", scalar = "float", default = 0.5 } },
  inputs = {
    { "matrix", "T" },
    { "vector", "T", shape = same_as "matrix", broadcast = true },
    { "weight", "T", shape = channels_of "matrix" },
    { "level", "T", shape = rows_of "matrix", broadcast = true },
    { "scale", "T", rank = 0 },
  },
  outputs = { { "first", "f32", shape = rows_of "matrix" }, { "second", "f32", shape = rows_of "matrix" } },
  effects = {},
  kernel = rows(function(v)
    return {
      first = row_sum((v.matrix - v.level) * v.vector),
      second = row_sum(v.matrix * v.weight * v.scale + v.shift) - v.level,
    }
  end),
}
