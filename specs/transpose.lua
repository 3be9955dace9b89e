op "Transpose" {
  summary = "Permutes the axes: axis i of y is axis perm[i] of x.",
  attrs = {
    { "T", type = types.all },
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
