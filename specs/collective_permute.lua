op "CollectivePermute" {
  summary = "Sends each rank's tensor to another rank of a group.",
  description = "source_target_pairs has one row [source, target] for each transfer, and is the"
    .. " same on every rank. No source may repeat, nor any target. A rank that is no target gets"
    .. " zeros.",
  attrs = {
    { "T", type = types.all },
    { "group_size", scalar = "int", min = 1 },
    { "group_key", scalar = "int", default = 0 },
    { "instance_key", scalar = "int", default = 0 },
    { "timeout_seconds", scalar = "float", min = 0, default = 0 },
  },
  inputs = {
    { "input", "T" },
    { "source_target_pairs", "i32", rank = 2, host = true },
  },
  outputs = { { "output", "T", shape = same_as "input" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = native("opf_collective_permute", { in_place = true, group = {} }),
}
