local function like(name) return { name, "T", shape = same_as "input" } end

op "CollectiveReduceAddRMSNorm" {
  summary = "Sums input over the ranks, adds residual and takes RMSNorm, with the bits of CollectiveReduce"
    .. " and then AddRMSNorm.",
  attrs = {
    { "T", type = types.float },
    { "group_size", scalar = "int", min = 1 },
    { "group_key", scalar = "int", default = 0 },
    { "instance_key", scalar = "int", default = 0 },
    { "epsilon", scalar = "float", min = 0, default = 1e-6 },
    { "order", enum = { "Ranks", "Pairs" }, default = "Ranks" },
    { "timeout_seconds", scalar = "float", min = 0, default = 0 },
  },
  inputs = { { "input", "T" }, like "residual", { "weight", "T", shape = channels_of "input" } },
  outputs = { like "sum", like "y" },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = all_reduce {
    merge = function(a, b) return a + b end,
    finish = function(merged, v)
      local sum = cast(v.T, cast(v.T, merged) + v.residual)
      return { sum = sum, y = sum * (1 / sqrt(row_mean(sum * sum) + v.epsilon)) * v.weight }
    end,
    group = { order = "order" },
  },
}
