local function like(name) return { name, "T", shape = same_as "x" } end

op "AddRMSNorm" {
  summary = "Adds residual to x, and takes RMSNorm of the sum, with the bits of those two calls.",
  attrs = { { "T", type = types.float }, { "epsilon", scalar = "float", min = 0, default = 1e-6 } },
  inputs = { { "x", "T" }, like "residual", { "weight", "T", shape = channels_of "x" } },
  outputs = { like "sum", like "y" },
  effects = {},
  gradient = { "x", "residual", "weight" },
  kernel = rows(function(v)
    local sum = cast(v.T, v.x + v.residual)
    return { sum = sum, y = sum * (1 / sqrt(row_mean(sum * sum) + v.epsilon)) * v.weight }
  end),
}
