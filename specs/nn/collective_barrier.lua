op "CollectiveBarrier" {
  summary = "Waits until every rank of a group has come, as opf_group_barrier does.",
  attrs = {
    { "group_size", scalar = "int", min = 1 },
    { "group_key", scalar = "int", default = 0 },
    { "instance_key", scalar = "int", default = 0 },
    { "timeout_seconds", scalar = "float", min = 0, default = 0 },
  },
  inputs = {},
  outputs = {},
  effects = { writes "CollectiveReduceOrdering" },
  devices = { "cpu" },
  kernel = native("opfnn_collective_barrier", { group = {} }),
}
