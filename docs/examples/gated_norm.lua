op "GatedNorm" {
  summary = "RMSNorm of x times the SiLU of gate.",
  attrs = { { "T", type = { "bf16", "f32" } }, { "epsilon", scalar = "float", min = 0, default = 1e-6 } },
  inputs = { { "x", "T" }, { "gate", "T", shape = same_as "x" }, { "weight", "T", shape = channels_of "x" } },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  gradient = { "x", "gate", "weight" },
  kernel = rows(function(v)
    local h = v.x * (v.gate * sigmoid(v.gate))
    return h * (1 / sqrt(row_mean(h * h) + v.epsilon)) * v.weight
  end),
}
