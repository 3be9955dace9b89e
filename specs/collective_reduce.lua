local merges = {
  Min = min,
  Max = max,
  Mul = function(a, b) return a * b end,
  Add = function(a, b) return a + b end,
}

op "CollectiveReduce" {
  summary = "Merges one tensor from each rank of a group, in rank order, and gives all the result.",
  description = "The order Ranks is ((r0 + r1) + r2) + r3. Pairs is (r0 + r1) + (r2 + r3), where an odd"
    .. " one is carried up.",
  attrs = {
    { "T", type = { "f16", "bf16", "f32", "f64", "i32", "i64" } },
    { "group_size", scalar = "int", min = 1 },
    { "group_key", scalar = "int", default = 0 },
    { "instance_key", scalar = "int", default = 0 },
    { "merge_op", enum = { "Min", "Max", "Mul", "Add" } },
    { "final_op", enum = { "Id", "Div" } },
    { "subdiv_offsets", list = "int", default = {} },
    { "wait_for", list = "int", default = {} },
    { "communication_hint", scalar = "string", default = "auto" },
    { "timeout_seconds", scalar = "float", min = 0, default = 0 },
    { "order", enum = { "Ranks", "Pairs" }, default = "Ranks" },
  },
  inputs = { { "input", "T" } },
  outputs = { { "data", "T", shape = same_as "input" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = all_reduce {
    merge = function(a, b, v) return merges[v.merge_op](a, b) end,
    finish = function(x, v) return v.final_op == "Div" and x / v.group_size or x end,
    group = { order = "order" },
  },
}
