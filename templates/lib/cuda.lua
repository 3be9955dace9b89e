-- Binding a variant to CUDA's loops, in the words of runtime/cuda/kernels/variants.cuh.
local c = require "lib.c"
local expression = require "lib.expression"
local list = require "lib.list"

local cuda = {}

local PACK_BYTES = 16

-- The function that gives a reduce's first value. Variants that start alike share it.
function cuda.init_names(kernels)
  local names, first = {}, {}
  for _, k in ipairs(kernels) do
    local value = k.init and k.vector .. k.init
    if value then
      first[value] = first[value] or k.name .. "_init"
      names[k] = first[value]
    end
  end
  return names
end

-- As many as make a pack of the widest operand that is read or written in packs.
local function lanes_of(k)
  local widest = 1
  for _, operand in ipairs(list.join(k.op.inputs, k.op.outputs)) do
    if k.loop ~= "reduce" or operand.role == "element" then
      widest = math.max(widest, dtypes[k:dtype(operand)].bytes)
    end
  end
  return PACK_BYTES // widest
end

-- A reduce finishes one channel at a time, so its per-channel inputs are indexed as its place is.
local function argument(k, node)
  if node.op == "param" then return ("param<%d>"):format(node.index) end
  if node.op == "scalar" then return ("%s_attr<%d>"):format(node.attr.kind, node.attr.index) end
  local is_spread = node.operand.role == "channel" and k.loop ~= "reduce"
  return ("%s<%d, %s>"):format(is_spread and "per_channel" or "each", node.operand.index, k:type_word(node.operand))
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

-- The variant's row in the dispatch table.
function cuda.row(k, init_name)
  if k.loop == "rows" then return "{}," end
  local stages = list.map(k.stages, function(stage) return stage_of(k, stage) end)
  local is_collective = k.loop == "all_reduce"
  if is_collective then table.remove(stages, 1) end -- the ranks' parts are merged as they are
  local words = list.join({ tostring(lanes_of(k)), k.variant.compute, init_name }, stages,
                          list.map(k.op.outputs, function(output) return k:type_word(output) end))
  return c.wrap(4, k.loop .. "<", words, (">(%s),"):format(is_collective and plain_merge(k.stages[2].expression) or ""))
end

return cuda
