op "ArgMax" {
  summary = "The column of each row's largest value.",
  description = "It is the first of equals, or the first NaN if there is one, as in NumPy. An empty row gives -1.",
  attrs = { { "T", type = types.float } },
  inputs = { { "x", "T" } },
  outputs = { { "index", "i64", shape = rows_of "x" } },
  effects = {},
  kernel = rows(function(v)
    local if_largest = where(eq(v.x, row_max(v.x)), column(), math.huge)
    local first = row_min(where(eq(v.x, v.x), if_largest, column()))
    return cast("i64", where(lt(first, math.huge), first, -1))
  end),
}
