local function per_column(name) return { name, "T", shape = channels_of "x" } end

op "LayerNorm" {
  summary = "Gives each row a mean of zero and a variance of one, then scales and shifts each column.",
  attrs = { { "T", type = types.float }, { "epsilon", scalar = "float", min = 0, default = 1e-5 } },
  inputs = { { "x", "T" }, per_column "weight", per_column "bias" },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  gradient = { "x", "weight", "bias" },
  kernel = rows(function(v)
    local centred = v.x - row_mean(v.x)
    return fma(centred * (1 / sqrt(row_mean(centred * centred) + v.epsilon)), v.weight, v.bias)
  end),
}
