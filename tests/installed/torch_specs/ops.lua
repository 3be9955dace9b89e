local logistic = require "lib.sigmoid"

-- The name of a shipped op, an attribute that is a keyword, and an output of each kind.
op "Softmax" {
  summary = "Gates x by column, and gives each row's sum and its length too.",
  attrs = { { "lambda", scalar = "float", default = 1 }, { "N", type = { "i32", "i64" }, default = "i32" } },
  inputs = { { "x", "f64" }, { "gate", "f64", shape = channels_of "x" }, { "fixed", "f64", rank = 0 } },
  outputs = {
    { "y", "f64", shape = same_as "x" },
    { "total", "f64", shape = rows_of "x" },
    { "count", "N", shape = rows_of "x" },
  },
  effects = {},
  gradient = { "gate", "x" },
  kernel = rows(function(v)
    local y = v.x * logistic(v.gate) * v.lambda + v.fixed
    return { y = y, total = row_sum(y), count = cast(v.N, column_count()) }
  end),
}

op "Salt" {
  summary = "Divides by a number that may need all 64 bits.",
  attrs = { { "by", scalar = "int", default = 1 } },
  inputs = { { "x", "u64" } },
  outputs = { { "y", "u64", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v) return v.x / v.by end),
}
