-- Binding a variant to the CPU's loops, in the words of runtime/cpu/loops.h.
local c = require "lib.c"
local expression = require "lib.expression"
local list = require "lib.list"

local cpu = {}

-- The arguments of OPF_DEFINE_CONVERSION, for each type that no vector can load yet.
function cpu.conversions(k)
  return list.map(list.join(k.op.inputs, k.op.outputs), function(operand)
    local dtype, compute = k:dtype(operand), k.variant.compute
    local built_in = dtype == compute or (dtypes[compute].kind == "float" and dtype ~= "bool")
    return not built_in and k.first_time(compute .. " from " .. dtype)
      and table.concat({ k.vector, c.stored(compute), k:type_word(operand), c.stored(dtype) }, ", ")
  end)
end

-- The type of a reduce's first input, if its elements are the terms as they are.
local function plain_terms(k)
  local term = k.stages[1].expression
  return k.loop == "reduce" and expression.is_identity(term) and term.nodes[1].operand.index == 0
    and k.op.inputs[1].role == "element" and k:dtype(k.op.inputs[1])
end

local function splits_terms(k)
  return plain_terms(k) == "bf16" and k.vector == "vf32"
end

local function is_along_row(operand)
  return operand.role == "element" or operand.role == "channel"
end

-- A NaN from another float type could have bits that the split store would round away.
local function splits_rows(k)
  return #list.filter(list.join(k.op.inputs, k.op.outputs), function(operand)
    local is_float_input = not operand.is_output and dtypes[k:dtype(operand)].kind == "float"
    return (is_along_row(operand) or is_float_input) and k:dtype(operand) ~= "bf16"
  end) == 0 and k.vector == "vf32"
end

-- bf16 is fastest with its even and odd elements apart, which a loop can do to all operands or none.
local function type_word(k, operand, stage)
  local is_split = k.loop == "rows" and is_along_row(operand) and splits_rows(k)
    or stage == k.stages[1] and splits_terms(k) or k.loop ~= "reduce" and k.loop ~= "rows" and k:is_all("bf16")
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
  if node.op == "scalar" then
    return ("SCALAR(%d, %s)"):format(node.attr.index, node.attr.kind == "int" and "integer" or "real")
  end
  if not node.operand then return ("%s(%s)"):format(node.op:upper(), node.index or "") end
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

local function targets_of(k, stage)
  local fields = expression.target_names(stage, k.name_of)
  return tuple(list.map(stage.targets, function(target, index)
    local field = #fields > 1 and ", ." .. fields[index] or ""
    if expression.sums_column(target) then
      local number = expression.number_of_sum(stage, target)
      return ("SUM(%d, %d, %s%s)"):format(number, target.output.index, type_word(k, target.output, stage), field)
    end
    if target.output then
      local word = type_word(k, target.output, stage)
      local needs_no_rounding = word == "bf16_split" and target.cast_to == "bf16"
      return ("OUTPUT(%d, %s%s)"):format(target.output.index, needs_no_rounding and "bf16_split_exact" or word, field)
    end
    if not target.reduction then
      return ("%s(%d%s)"):format(target.kept and "KEEP" or "SET", target.kept or target.param, field)
    end
    local init = c.constant(target.reduction.init.value, k.variant.compute)
    local merge = target.reduction.merge.results[1].op
    local word = merge ~= "add" and dtypes[k.variant.compute].kind == "float" and "EXTREME" or "MERGE"
    return ("%s(%d, %s, %s%s)"):format(word, target.param, merge, init, field)
  end))
end

local function definition(items)
  local head = "#define OPF_KERNEL "
  local words = list.map(items, function(item, index) return index < #items and item .. "," or item end)
  return (c.fill(words, 98, head, "    "):sub(#head + 1):gsub("\n", " \\\n"))
end

-- If the phase is the only loop, and can be a product of matrices, a bit for each input of the vector.
local function vector_inputs(k, phase)
  local loops = list.filter(k.stages, function(stage) return not stage.is_per_row end)
  if #loops > 1 or phase ~= k.stages[1] or phase ~= loops[1] or k.variant.compute ~= "f32" then return nil end
  for _, target in ipairs(phase.targets) do
    local reduction = target.reduction
    if not (reduction and reduction.over == "row" and reduction.merge.results[1].op == "add") then return nil end
  end
  local bits, has_matrix = 0, false
  for _, node in ipairs(expression.leaves(phase.expression)) do
    local operand = node.operand
    if not (operand or node.op == "scalar") then return nil end
    if operand and (operand.role == "channel" or operand.role == "element" and operand.broadcast) then
      bits = bits | 1 << operand.index
    end
    has_matrix = has_matrix or operand and operand.role == "element" and not operand.broadcast
  end
  return has_matrix and not phase.is_costly and #phase.targets <= 4 and bits > 0 and ("0x%X"):format(bits) or nil
end

local function loop_of_phase(phase)
  return phase.is_per_row and "row_values" or #phase.reductions > 0 and "row_merges" or "row_stores"
end

-- Each phase of a kernel on rows is bound by itself, and variants share those that are alike.
local function row_bindings(k)
  local bindings, entries = {}, {}
  for _, phase in ipairs(k.stages) do
    local order = not phase.is_per_row and splits_rows(k) and "split" or "in_order"
    local items = { k.variant.compute, order, stage_of(k, phase), targets_of(k, phase) }
    local loop, name = loop_of_phase(phase), k.name .. "_" .. phase.name
    items[5] = vector_inputs(k, phase)
    loop = items[5] and "row_groups" or loop
    local first = k.first_named(loop .. table.concat(items), name)
    k.summing_loop = list.filter(phase.targets, expression.sums_column)[1] and first or k.summing_loop
    local is_costly = phase.is_costly and #phase.reductions > 0
    bindings[#bindings + 1] = first == name and { loop = loop, text = definition(list.join({ name }, items)) } or nil
    entries[#entries + 1] = ("OPF_%s%s(%s)"):format(is_costly and "COSTLY_" or "", loop:upper(), first)
  end
  return bindings, entries
end

-- Each as { loop, text }: a header, and what OPF_KERNEL is defined as for it. For a kernel on rows,
-- also the entries of its list of phases.
function cpu.bindings(k)
  if k.loop == "rows" then return row_bindings(k) end
  local stages = list.map(k.stages, function(stage) return stage_of(k, stage) end)
  if k.loop == "all_reduce" then stages[1] = type_word(k, k.op.primary) end
  local items = list.join({ k.name, k.variant.compute, k.init or nil }, stages, { targets_of(k, k.stages[#k.stages]) })
  return { { loop = k.loop, text = definition(items) } }
end

local function count_targets(k, kind)
  local count = 0
  for _, phase in ipairs(k.stages) do
    count = count + #list.filter(phase.targets, function(target) return target[kind] end)
  end
  return count
end

-- The fields of the variant's row in the dispatch table. With two halves, the first adds its kernel.
function cpu.row(k, merging)
  if merging then return ("%s, .by_column = %s_by_column"):format(cpu.row(k), merging.name) end
  if k.loop == "rows" then
    return ("OPF_ROWS_KERNELS(%s, %s, %d, %d)"):format(k.name, k.variant.compute,
                                                       count_targets(k, "param"), count_targets(k, "kept"))
      .. (k.summing_loop and (", OPF_COLUMN_SUMS(%s)"):format(k.summing_loop) or "")
  end
  local has_channels = #list.filter(k.op.inputs, function(input) return input.role == "channel" end) > 0
  local has_planes = has_channels and k.op.layout and k.loop ~= "reduce"
  return ("OPF_%s_KERNELS(%s)"):format(k.loop:upper(), k.name)
    .. (has_planes and (", .by_row = %s_by_row"):format(k.name) or "")
end

return cpu
