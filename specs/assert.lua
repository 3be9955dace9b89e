op "Assert" {
  summary = "Fails unless condition is true, showing the first elements of each data tensor.",
  attrs = { { "summarize", scalar = "int", min = 0, default = 3 } },
  inputs = {
    { "condition", "bool", rank = 0, host = true },
    { "data", "any", variadic = true, host = true },
  },
  outputs = {},
  -- A rank that is going to fail must not first enter a collective, nor leave out one before it.
  effects = {
    writes "AssertOrdering",
    reads "CollectiveReduceOrdering",
    reads "NcclAllReduceOrdering",
  },
  devices = { "cpu" },
  kernel = native "opf_assert",
}
