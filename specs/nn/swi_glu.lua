op "SwiGLU" {
  summary = "Multiplies up by the SiLU of gate, which is gate times its sigmoid.",
  attrs = { { "T", type = types.float } },
  inputs = { { "gate", "T" }, { "up", "T", shape = same_as "gate" } },
  outputs = { { "y", "T", shape = same_as "gate" } },
  effects = {},
  gradient = { "gate", "up" },
  kernel = map(function(v) return v.gate / (1 + exp(-v.gate)) * v.up end),
}
