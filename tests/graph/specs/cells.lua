-- Ops with effects that a test can watch. Their bodies are in tests/graph/cells.c.
local id = { "id", scalar = "int", default = 0 }

op "Read" {
  summary = "Adds a number that depends on the cell to x.",
  attrs = { id },
  inputs = { { "x", "f32" } },
  outputs = { { "y", "f32", shape = same_as "x" } },
  effects = { reads "Cell" },
  devices = { "cpu" },
  kernel = native("read_cell", { in_place = true }),
}

for name, effect in pairs {
  Write = writes "Cell",
  WriteOther = writes "OtherCell",
  WriteOnDevice = writes("NcclAllReduceOrdering", { per_device = true }),
} do
  op(name) {
    summary = "Stirs id, and the inputs that are given, into a cell.",
    attrs = { id, { "U", type = { "f32", "i32" } } },
    inputs = {
      { "x", "f32", optional = true },
      { "extra", "U", rank = 1, optional = true },
    },
    outputs = {},
    effects = { effect },
    devices = { "cpu" },
    kernel = native(name == "Write" and "write_cell" or "write_other_cell"),
  }
end
