-- Binding a variant to the CPU's loops, in the words of runtime/cpu/loops.h.
local c = require "lib.c"
local expression = require "lib.expression"
local list = require "lib.list"

local cpu = {}

-- The arguments of OPF_DEFINE_CONVERSION, for each type that no vector can load yet.
function cpu.conversions(k)
  return list.map(list.join(k.op.inputs, k.op.outputs), function(operand)
    local dtype, compute = k:dtype(operand), k.variant.compute
    local built_in = dtype == compute or (compute == "f32" and dtypes[dtype].kind == "float")
    return not built_in and k.first_time(compute .. " from " .. dtype)
      and table.concat({ k.vector, c.stored(compute), k:type_word(operand), c.stored(dtype) }, ", ")
  end)
end

-- The type of a reduce's first input, if its elements are the terms as they are.
local function plain_terms(k)
  local term = k.stages[1].expression
  return k.loop == "reduce" and expression.is_identity(term) and term.nodes[1].operand.index == 0
    and k:dtype(k.op.inputs[1])
end

local function splits_terms(k)
  return plain_terms(k) == "bf16" and k.vector == "vf32"
end

-- bf16 is fastest with its even and odd elements apart, which a loop can do to all operands or none.
local function type_word(k, operand, stage)
  local is_split = stage == k.stages[1] and splits_terms(k) or k.loop ~= "reduce" and k:is_all("bf16")
  return is_split and "bf16_split" or k:type_word(operand)
end

-- Zero plus a term, stored as it is.
function cpu.is_exact_for_one_term(k)
  if not (splits_terms(k) and k:is_all("bf16") and k.starts_at_zero) then return false end
  local merge, finish = k.stages[2].expression, k.stages[3].expression
  return #merge.nodes == 3 and merge.results[1].op == "add" and #expression.leaves(merge) == 2
    and expression.is_identity(finish) and finish.nodes[1].op == "param"
end

local function leaf(k, stage, node)
  if node.op == "param" then return ("PARAM(%d)"):format(node.index) end
  if node.op == "scalar" then
    return ("SCALAR(%d, %s)"):format(node.attr.index, node.attr.kind == "int" and "integer" or "real")
  end
  return ("%s(%d, %s)"):format(node.operand.role:upper(), node.operand.index, type_word(k, node.operand, stage))
end

local function tuple(items)
  return "(" .. table.concat(items, ", ") .. ")"
end

local function stage_of(k, stage)
  local are_sums = stage == k.stages[1] and plain_terms(k) == k.variant.compute
  return tuple(list.join({ k:function_name(stage) or are_sums and "OPF_SUMS" or "OPF_JUST" },
                         list.map(expression.leaves(stage.expression), function(node) return leaf(k, stage, node) end)))
end

-- What OPF_KERNEL is defined as.
function cpu.binding(k)
  local stages = list.map(k.stages, function(stage) return stage_of(k, stage) end)
  if k.loop == "all_reduce" then stages[1] = type_word(k, k.op.primary) end
  local outputs = list.map(k.op.outputs, function(output)
    local field = #k.op.outputs > 1 and ", ." .. k.name_of(output) or ""
    return ("OUTPUT(%d, %s%s)"):format(output.index, type_word(k, output), field)
  end)
  local items = list.join({ k.name, k.variant.compute, k.init or nil }, stages, { tuple(outputs) })
  local head = "#define OPF_KERNEL "
  local words = list.map(items, function(item, index) return index < #items and item .. "," or item end)
  return (c.fill(words, 98, head, "    "):sub(#head + 1):gsub("\n", " \\\n"))
end

-- The fields of the variant's row in the dispatch table.
function cpu.row(k)
  local has_channels = #list.filter(k.op.inputs, function(input) return input.role == "channel" end) > 0
  local has_planes = has_channels and k.op.layout and k.loop ~= "reduce"
  return ("OPF_%s_KERNELS(%s)"):format(k.loop:upper(), k.name)
    .. (has_planes and (", .by_row = %s_by_row"):format(k.name) or "")
end

return cpu
