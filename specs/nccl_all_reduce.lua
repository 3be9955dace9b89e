local reductions = {
  min = min,
  max = max,
  prod = function(a, b) return a * b end,
  sum = function(a, b) return a + b end,
}

op "NcclAllReduce" {
  summary = "Merges one tensor from each device of a group, in rank order, and gives all the result.",
  description = "It uses the context's group with the key 0, of any kind. All ranks must give the same shared_name.",
  attrs = {
    { "T", type = { "f16", "f32", "f64", "i32", "i64" } },
    { "reduction", enum = { "min", "max", "prod", "sum" } },
    { "num_devices", scalar = "int", min = 1 },
    { "shared_name", scalar = "string" },
  },
  inputs = { { "input", "T" } },
  outputs = { { "data", "T", shape = same_as "input" } },
  effects = { writes("NcclAllReduceOrdering", { per_device = true }) },
  kernel = all_reduce {
    merge = function(a, b, v) return reductions[v.reduction](a, b) end,
    group = { size = "num_devices" },
  },
}
