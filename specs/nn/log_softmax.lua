op "LogSoftmax" {
  summary = "The logarithm of each row's softmax, without forming the probabilities.",
  attrs = { { "T", type = types.float } },
  inputs = { { "x", "T" } },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  gradient = { "x" },
  kernel = rows(function(v)
    local z = v.x - stop_gradient(row_max(v.x))
    return z - log(row_sum(exp(z)))
  end),
}
