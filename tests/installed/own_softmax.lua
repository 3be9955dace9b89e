-- As a user of the first release could have written it.
-- luacheck: globals rows
rows = { Softmax = 2, NnSoftmax = 5 }
for _, name in ipairs { "Softmax", "NnSoftmax" } do
  op(name) {
    summary = "Not what its name says.", effects = {},
    inputs = { { "x", "f32" } }, outputs = { { "y", "f32", shape = same_as "x" } },
    kernel = map(function(v) return v.x * rows[name] end),
  }
end
