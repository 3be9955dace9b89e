-- An all_reduce that is on rows runs as two kernels: one merges the ranks' parts, and then each rank
-- finishes the rows for itself. To the other modules, each half looks like an op of its own.
local list = require "lib.list"

local halves = {}

local MERGED = { name = "merged value", index = 0, role = "element", is_output = true }

local function alone(node)
  node.args, node.uses = {}, 1
  return { nodes = { node }, results = { node } }
end

local function merged_dtype(op, variant)
  return op.rounds_merged and variant.dtypes[op.primary.name] or variant.compute
end

local function merging(op, first_time)
  return list.copy_with(op, {
    inputs = { op.primary }, outputs = { MERGED }, on_rows = false, reduces_over = { ranks = true },
    first_time = first_time,
    variants = list.map(op.variants, function(variant)
      return list.copy_with(variant, {
        dtypes = { [op.primary.name] = variant.dtypes[op.primary.name], [MERGED.name] = merged_dtype(op, variant) },
        phases = {
          { name = "term", expression = alone { op = "input", operand = op.primary },
            reductions = { { merge = variant.merge } }, targets = {} },
          { name = "finish", expression = alone { op = "param", index = 0 }, reductions = {},
            targets = { { output = MERGED } } },
        },
      })
    end),
  })
end

local function finishing(op, first_time)
  return list.copy_with(op, {
    reduces_over = {},
    first_time = first_time,
    variants = list.map(op.variants, function(variant)
      local dtypes = list.copy_with(variant.dtypes, { [op.primary.name] = merged_dtype(op, variant) })
      return list.copy_with(variant, { dtypes = dtypes })
    end),
  })
end

-- The two halves, or else just the op. They are for one file, which defines nothing twice.
function halves.of(op)
  if not (op.on_rows and op.reduces_over.ranks) then return { op } end
  local first_time = list.first_time()
  return { merging(op, first_time), finishing(op, first_time) }
end

return halves
