op "CollectiveReduceBiasAdd" {
  summary = "Ends a row-parallel linear layer: sums input over the ranks, then adds bias and residual.",
  description = "The sum is in rank order, and the result is rounded once.",
  attrs = {
    { "T", type = types.float },
    { "group_size", scalar = "int", min = 1 },
    { "group_key", scalar = "int", default = 0 },
    { "instance_key", scalar = "int", default = 0 },
    { "timeout_seconds", scalar = "float", min = 0, default = 0 },
  },
  inputs = {
    { "input", "T", min_rank = 1 },
    { "bias", "T", shape = channels_of "input" },
    { "residual", "T", shape = same_as "input" },
  },
  outputs = { { "output", "T", shape = same_as "input" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = all_reduce {
    merge = function(a, b) return a + b end,
    finish = function(sum, v) return sum + v.bias + v.residual end,
  },
}
