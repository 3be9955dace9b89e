op "MaskedSoftmax" {
  summary = "The softmax of scale * x over each row's first length columns, and 0 after them.",
  description = "The kept columns have the bits that a row of only those would have. A length of 0 gives zeros.",
  attrs = { { "T", type = types.float }, { "scale", scalar = "float", default = 1 } },
  inputs = { { "x", "T" }, { "length", "i32", shape = rows_of "x", broadcast = true } },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  gradient = { "x" },
  kernel = rows(function(v)
    local is_kept = lt(column(), v.length)
    local z = where(is_kept, v.scale * v.x, -math.huge)
    local power = exp(z - stop_gradient(row_max(z)))
    return where(is_kept, power * (1 / row_sum(power)), 0)
  end),
}
