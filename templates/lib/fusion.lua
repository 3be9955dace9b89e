-- What the fuse pass needs to know of an op: opf_fusion_info in runtime/core/op.h.
local c = require "lib.c"
local list = require "lib.list"

local fusion = {}

function fusion.applies(op)
  return op.pattern == "map" and #op.outputs == 1 and #op.effects == 0
end

-- The same text for 2 and 2.0, but not for 0 and -0.
local function constant(value)
  return c.decimal(1 / value ~= -math.huge and math.tointeger(value) or value)
end

local function formula(expr)
  local number_of = {}
  local steps = list.map(expr.nodes, function(node, index)
    number_of[node] = index - 1
    local leaf = node.operand or node.attr
    local words = leaf and { leaf.index } or node.op == "const" and { constant(node.value) }
      or list.map(node.args, function(arg) return number_of[arg] end)
    return ("%s %s;"):format(node.op, table.concat(words, " "))
  end)
  return table.concat(steps)
end

-- A C string for each variant, or one for all if they agree.
function fusion.formulas(op)
  local all = list.map(op.variants, function(variant) return formula(variant.map) end)
  local agree = #list.filter(all, function(text) return text ~= all[1] end) == 0
  return list.map(agree and { all[1] } or all, function(text) return c.long_string(8, "", text, "") end)
end

local SELECTS = { input = true, min = true, max = true, abs = true, neg = true }

-- Rounding keeps order and is symmetric, so these commute with it, given constants that every float
-- type holds exactly.
local function only_selects(op)
  for _, variant in ipairs(op.variants) do
    for _, node in ipairs(variant.map.nodes) do
      local is_exact = node.op == "const" and node.value % 1 == 0 and node.value >= -256 and node.value <= 256
      if not SELECTS[node.op] and not is_exact then return false end
    end
  end
  return true
end

function fusion.fields(op)
  return list.join(
    { ".formulas = formulas", ".formula_count = OPF_COUNT(formulas)" },
    { only_selects(op) and ".only_selects = true" or nil },
    { #op.replaces > 0 and ".replaces = replaces" or nil })
end

return fusion
