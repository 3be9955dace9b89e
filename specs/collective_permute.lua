op "CollectivePermute" {
  summary = "Sends each rank's tensor to another rank of a group.",
  description = "source_target_pairs has one row [source, target] for each transfer, and is the"
    .. " same on every rank. No source may repeat, nor any target. A rank that is no target gets"
    .. " zeros.",
  attrs = {
    { "T", type = { "f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64",
                    "c64", "c128", "bool", "f8e4m3", "f8e5m2" } },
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
