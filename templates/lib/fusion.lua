-- What the fuse pass needs to know of an op: opf_fusion_info in runtime/core/op.h.
local c = require "lib.c"
local list = require "lib.list"

local fusion = {}

function fusion.applies(op)
  local repeating = list.filter(op.inputs, function(input) return input.broadcast or input.role == "single" end)
  return not op.stem and not next(op.reduces_over) and not op.on_rows and #repeating == 0 and #op.outputs == 1
    and #op.effects == 0
end

-- The same node for 2 and 2.0, but not for 0 and -0.
local function constant(value)
  local integer = 1 / value ~= -math.huge and math.tointeger(value)
  return integer and "OPF_FUSION_INTEGER, .integer = " .. c.int64(integer)
    or "OPF_FUSION_REAL, .real = " .. c.double(value)
end

-- The initialisers of a variant's opf_fusion_nodes.
local function nodes_of(variant)
  local number_of = {}
  return list.map(variant.phases[1].expression.nodes, function(node, index)
    number_of[node] = index
    local args = table.concat(list.map(node.args, function(arg) return number_of[arg] end), ", ")
    local word = node.op .. (node.dtype and " " .. node.dtype or "")
    return ("[%d] = {%s},"):format(index,
      node.op == "input" and "OPF_FUSION_INPUT, .index = input_" .. node.operand.name
      or node.op == "scalar" and "OPF_FUSION_SCALAR, .index = attr_" .. node.attr.name
      or node.op == "const" and constant(node.value)
      or ('OPF_FUSION_APPLY, .word = "%s", .args = {%s}'):format(word, args))
  end)
end

-- The op's distinct graphs as { name, nodes }, and the name of each variant's, or one if all agree.
function fusion.graphs(op)
  local graphs, name_of = {}, {}
  local names = list.map(op.variants, function(variant)
    local nodes = table.concat(nodes_of(variant), "\n")
    if not name_of[nodes] then
      name_of[nodes] = "graph_" .. #graphs + 1
      graphs[#graphs + 1] = { name = name_of[nodes], nodes = nodes }
    end
    return name_of[nodes]
  end)
  return graphs, #graphs == 1 and { names[1] } or names
end

function fusion.entry(name)
  return ("{%s, OPF_COUNT(%s)}"):format(name, name)
end

local SELECTS = { input = true, min = true, max = true, abs = true, neg = true }

-- Rounding keeps order and is symmetric, so these commute with it, given constants that every float
-- type holds exactly.
local function only_selects(op)
  for _, variant in ipairs(op.variants) do
    for _, node in ipairs(variant.phases[1].expression.nodes) do
      local is_exact = node.op == "const" and node.value % 1 == 0 and node.value >= -256 and node.value <= 256
      if not SELECTS[node.op] and not is_exact then return false end
    end
  end
  return true
end

function fusion.fields(op)
  return list.join(
    { ".graphs = graphs", ".graph_count = OPF_COUNT(graphs)" },
    { only_selects(op) and ".only_selects = true" or nil },
    { #op.replaces > 0 and ".replaces = replaces" or nil })
end

return fusion
