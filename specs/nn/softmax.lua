op "Softmax" {
  summary = "Turns each row into probabilities, in proportion to the exponentials of its values.",
  attrs = { { "T", type = types.float } },
  inputs = { { "x", "T" } },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  gradient = { "x" },
  kernel = rows(function(v)
    local power = exp(v.x - stop_gradient(row_max(v.x)))
    return power * (1 / row_sum(power))
  end),
}
