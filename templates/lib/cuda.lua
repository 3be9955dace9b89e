-- Spelling one op's kernels in the words of runtime/cuda/kernels/variants.cuh. The arithmetic is
-- spelt as for the CPU, on vectors of one lane.
local c = require "lib.c"
local cpu = require "lib.cpu"
local expression = require "lib.expression"
local list = require "lib.list"

local cuda = {}

local PACK_BYTES = 16

-- CUDA's headers have macros that start like this.
local TAKEN_PATTERNS = { "^cuda%u", "^CUDA" }

-- Each of the op's variants, in the order of its dispatch table. Those of a reduce that start from
-- the same value share an init_name.
function cuda.kernels(op)
  local kernels, own_name, init_names = cpu.kernels(op), c.namer(op, "", TAKEN_PATTERNS), {}
  local cpu_name = kernels[1].name_of
  for _, k in ipairs(kernels) do
    k.name_of = function(item) return own_name(item) ~= item.name and own_name(item) or cpu_name(item) end
    if k.variant.init then
      local value = k:constant(k.variant.init.value)
      init_names[value] = init_names[value] or k.name .. "_init"
      k.init_name = init_names[value]
    end
  end
  return kernels
end

-- As many as make a pack of the widest operand that is read or written in packs.
local function lanes_of(k)
  local widest = 1
  for _, operand in ipairs(list.join(k.op.inputs, k.op.outputs)) do
    if k.op.pattern ~= "reduce" or operand.role == "element" then
      widest = math.max(widest, dtypes[k:dtype(operand)].bytes)
    end
  end
  return PACK_BYTES // widest
end

local function type_of(k, operand)
  return k:dtype(operand) == "bool" and "boolean" or k:dtype(operand)
end

-- A reduce finishes one channel at a time, so its per-channel inputs are indexed as its place is.
local function argument(k, node)
  if node.op == "param" then return ("param<%d>"):format(node.index) end
  if node.op == "scalar" then return ("%s_attr<%d>"):format(node.attr.kind, node.attr.index) end
  local is_spread = node.operand.role == "channel" and k.op.pattern ~= "reduce"
  return ("%s<%d, %s>"):format(is_spread and "per_channel" or "each", node.operand.index, type_of(k, node.operand))
end

local function stage_of(k, stage)
  local arguments = list.map(expression.leaves(k.variant[stage]), function(node) return argument(k, node) end)
  if expression.is_identity(k.variant[stage]) then return ("just<%s>"):format(arguments[1]) end
  return ("stage<%s>"):format(table.concat(list.join({ k:function_name(stage) }, arguments), ", "))
end

-- The opf_cuda_plain_merge of an all_reduce.
local function plain_merge(k)
  local nodes = k.variant.merge.nodes
  local last = nodes[#nodes]
  local is_plain = #nodes == 3 and #k:reads("param", "merge") == 2
    and list.index_of({ "add", "mul", "min", "max" }, last.op)
  return "OPF_CUDA_MERGE_" .. (is_plain and last.op:upper() or "OTHER")
end

-- The variant's row in the dispatch table.
function cuda.row(k)
  local pattern = k.op.pattern
  local words = list.join({ tostring(lanes_of(k)), k.variant.compute, k.init_name },
                          list.map(expression.STAGES[pattern], function(stage) return stage_of(k, stage) end))
  words = list.join(words, list.map(k.op.outputs, function(output) return type_of(k, output) end))
  return c.wrap(4, pattern .. "<", words, (">(%s),"):format(pattern == "all_reduce" and plain_merge(k) or ""))
end

return cuda
