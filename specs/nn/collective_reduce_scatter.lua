-- It runs CollectiveReduce's kernels, and so must list its types and enums as that op does.
op "CollectiveReduceScatter" {
  summary = "Gives each rank of a group its equal share, along axis 0, of CollectiveReduce's result.",
  description = "The bits are those of CollectiveReduce with the same attributes.",
  attrs = {
    { "T", type = { "f16", "bf16", "f32", "f64", "i32", "i64" } },
    { "group_size", scalar = "int", min = 1 },
    { "group_key", scalar = "int", default = 0 },
    { "instance_key", scalar = "int", default = 0 },
    { "merge_op", enum = { "Min", "Max", "Mul", "Add" } },
    { "final_op", enum = { "Id", "Div" } },
    { "order", enum = { "Ranks", "Pairs" }, default = "Ranks" },
    { "timeout_seconds", scalar = "float", min = 0, default = 0 },
  },
  inputs = { { "input", "T" } },
  outputs = { { "output", "T", shape = scattered "input" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = native("opfnn_collective_reduce_scatter", { in_place = true, group = { order = "order" } }),
}
