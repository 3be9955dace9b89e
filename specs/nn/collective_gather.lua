op "CollectiveGather" {
  summary = "Joins one tensor from each rank of a group along axis 0, in rank order, and gives all the result.",
  attrs = {
    { "T", type = { "f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64",
                    "c64", "c128", "bool", "f8e4m3", "f8e5m2" } },
    { "group_size", scalar = "int", min = 1 },
    { "group_key", scalar = "int", default = 0 },
    { "instance_key", scalar = "int", default = 0 },
    { "timeout_seconds", scalar = "float", min = 0, default = 0 },
  },
  inputs = { { "input", "T" } },
  outputs = { { "output", "T", shape = gathered "input" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = native("opfnn_collective_gather", { in_place = true, group = {} }),
}
