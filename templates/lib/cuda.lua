-- Binding a variant to CUDA's loops, in the words of variants.cuh and rows.cuh in runtime/cuda/kernels.
local c = require "lib.c"
local expression = require "lib.expression"
local kernel = require "lib.kernel"
local list = require "lib.list"

local cuda = {}

local PACK_BYTES = 16

-- As kernel.variants. On a GPU a row's costly values stay in registers, or are computed again.
function cuda.variants(op)
  if not op.on_rows then return kernel.variants(op) end
  return kernel.variants(list.copy_with(op, { variants = list.map(op.variants, function(variant)
    return list.copy_with(variant, { phases = variant.recomputing_phases })
  end) }))
end

-- The function that gives a reduction's first value, and that value. Those that start alike share it.
local function init_of(k, reduction)
  local value = c.constant(reduction.init.value, k.variant.compute)
  local name = k.name .. (reduction.word and "_" .. reduction.word or "") .. "_init"
  return k.first_named(k.vector .. value, name), value
end

local function reductions_of(k)
  if k.loop == "all_reduce" then return {} end
  return list.join(table.unpack(list.map(k.variant.phases, function(phase) return phase.reductions end)))
end

-- Those that this variant is the first to need, as { name, value }.
function cuda.new_inits(k)
  return list.map(reductions_of(k), function(reduction)
    local name, value = init_of(k, reduction)
    return k.first_time(name) and { name = name, value = value }
  end)
end

-- As many as make a pack of the widest operand that is read or written in packs.
local function lanes_of(k)
  local widest = 1
  for _, operand in ipairs(list.join(k.op.inputs, k.op.outputs)) do
    if operand.role == "element" or (operand.role == "channel" and k.loop ~= "reduce") then
      widest = math.max(widest, dtypes[k:dtype(operand)].bytes)
    end
  end
  return PACK_BYTES // widest
end

-- By loop and role. A reduce finishes one channel at a time, which is then its place.
local READERS = {
  map = { element = "each", channel = "per_channel", single = "per_call" },
  all_reduce = { element = "each", channel = "per_channel", single = "per_call" },
  reduce = { element = "each", channel = "each", single = "per_call" },
  rows = { element = "along", channel = "along", row = "per_row", single = "per_call" },
}

local function argument(k, node)
  if node.op == "param" then return ("param<%d>"):format(node.index) end
  if node.op == "scalar" then return ("%s_attr<%d>"):format(node.attr.kind, node.attr.index) end
  if not node.operand then return node.op end
  return ("%s<%d, %s>"):format(READERS[k.loop][node.operand.role], node.operand.index, k:type_word(node.operand))
end

local function stage_of(k, stage)
  local arguments = list.map(expression.leaves(stage.expression), function(node) return argument(k, node) end)
  local name = k:function_name(stage)
  return ("%s<%s>"):format(name and "stage" or "just", table.concat(list.join({ name }, arguments), ", "))
end

-- The opf_cuda_plain_merge of an all_reduce.
local function plain_merge(merge)
  local last = merge.results[1]
  local params = list.filter(merge.nodes, function(node) return node.op == "param" end)
  local is_plain = #merge.nodes == 3 and #params == 2 and list.index_of({ "add", "mul", "min", "max" }, last.op)
  return "OPF_CUDA_MERGE_" .. (is_plain and last.op:upper() or "OTHER")
end

-- ---- Kernels on rows

local function target_of(k, phase, target)
  if expression.sums_column(target) then
    return ("summed<%d, %d>"):format(expression.number_of_sum(phase, target), target.output.index)
  end
  if target.output then return ("stored<%d, %s>"):format(target.output.index, k:type_word(target.output)) end
  if not target.reduction then return tostring(target.param) end
  local merge = k.vector .. "_" .. target.reduction.merge.results[1].op
  return ("merged<%d, %s, %s>"):format(target.param, merge, (init_of(k, target.reduction)))
end

local function phase_of(k, phase)
  local first = phase.targets[1]
  local word = phase.is_per_row and (first.output and "row_outputs" or "row_values")
    or first.output and "row_stores" or "row_merges"
  local targets = list.map(phase.targets, function(target) return target_of(k, phase, target) end)
  return "    " .. c.wrap(8, word .. "<", list.join({ stage_of(k, phase) }, targets), ">"):gsub("\n", "\n    ")
end

local function row_on_rows(k)
  local head = ("on_rows<%s, %d, %d"):format(k.variant.compute, #k.op.inputs, #k.op.outputs)
  local phases = list.map(k.stages, function(phase) return phase_of(k, phase) end)
  return table.concat(list.join({ head }, phases), ",\n") .. ">(),"
end

-- The variant's row in the dispatch table.
function cuda.row(k)
  if k.loop == "rows" then return row_on_rows(k) end
  local init_name = k.loop == "reduce" and init_of(k, reductions_of(k)[1]) or nil
  local stages = list.map(k.stages, function(stage) return stage_of(k, stage) end)
  local is_collective = k.loop == "all_reduce"
  if is_collective then table.remove(stages, 1) end -- the ranks' parts are merged as they are
  local words = list.join({ tostring(lanes_of(k)), k.variant.compute, init_name }, stages,
                          list.map(k.op.outputs, function(output) return k:type_word(output) end))
  if is_collective and (k.op.group.order or words[#words] ~= k:type_word(k.op.primary)) then
    words = list.join(words, { k:type_word(k.op.primary), k.op.group.order and tostring(k.op.group.order.index) })
  end
  return c.wrap(4, k.loop .. "<", words, (">(%s),"):format(is_collective and plain_merge(k.stages[2].expression) or ""))
end

return cuda
