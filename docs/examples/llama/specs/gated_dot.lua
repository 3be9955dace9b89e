op "GatedDot" {
  summary = "SwiGLU of Dot(gate, x) and Dot(up, x), with the bits of those three calls.",
  attrs = { { "T", type = { "f16", "bf16", "f32" } } },
  inputs = {
    { "gate", "T" },
    { "up", "T", shape = same_as "gate" },
    { "x", "f32", shape = same_as "gate", broadcast = true },
  },
  outputs = { { "y", "f32", shape = rows_of "gate" } },
  effects = {},
  kernel = rows(function(v)
    local gate, up = row_sum(v.gate * v.x), row_sum(v.up * v.x)
    return gate / (1 + exp(-gate)) * up
  end),
}
