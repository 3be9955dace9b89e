-- Spelling one op's kernels in the packs of runtime/cuda/kernels/pack.cuh. The arithmetic is spelt
-- as for the CPU, on vectors of one lane.
local c = require "lib.c"
local cpu = require "lib.cpu"
local list = require "lib.list"

local cuda = {}

local PACK_BYTES = 16

-- The names that the CUDA templates use for themselves, beside the CPU's.
local LOCALS = "LANES Place opf plan stored terms"
local LOCAL_PATTERNS = { "^cuda%u", "^CUDA" }

-- Each of the op's variants, in the order of its dispatch table.
function cuda.kernels(op)
  local kernels, own_name = cpu.kernels(op), c.namer(op, LOCALS, LOCAL_PATTERNS)
  local cpu_name = kernels[1].name_of
  for _, k in ipairs(kernels) do
    k.name_of = function(item) return own_name(item) ~= item.name and own_name(item) or cpu_name(item) end
  end
  return kernels
end

-- As many as make a pack of the widest operand that is read or written in packs.
function cuda.lanes(k)
  local widest = 1
  for _, operand in ipairs(list.join(k.op.inputs, k.op.outputs)) do
    if k.op.pattern ~= "reduce" or operand.role == "element" then
      widest = math.max(widest, dtypes[k:dtype(operand)].bytes)
    end
  end
  return PACK_BYTES // widest
end

-- A stored element in the compute type.
function cuda.widen(k, dtype, element)
  if dtype == k.variant.compute then return element end
  local value = (dtype == "f16" and "opf::from_%s(%s)" or "opf_%s_get(%s)"):format(dtype, element)
  local is_f32 = dtypes[dtype].kind == "float"
  return is_f32 and k.variant.compute == "f32" and value or ("(%s)%s"):format(k.vector, value)
end

-- A value of the compute type, rounded once for storing.
function cuda.narrow(k, dtype, value)
  if dtype == k.variant.compute then return value end
  local is_built_in = k.variant.compute == "f32" and dtypes[dtype].kind == "float"
  return (is_built_in and "opf::to_%s(%s)" or "opf_%s_put(%s)"):format(dtype, value)
end

-- The declarations of the scalar attributes that a stage reads.
function cuda.scalars(k, stage)
  return list.map(k:reads("scalar", stage), function(node)
    local attr = node.attr
    return ("const %s %s = %s_splat(plan.attrs[%d].%s);"):format(
      k.vector, k.name_of(attr), k.vector, attr.index, attr.kind == "int" and "integer" or "real")
  end)
end

-- The opf_cuda_plain_merge of an all_reduce.
function cuda.plain_merge(k)
  local nodes = k.variant.merge.nodes
  local last = nodes[#nodes]
  local is_plain = #nodes == 3 and #k:reads("param", "merge") == 2
    and list.index_of({ "add", "mul", "min", "max" }, last.op)
  return "OPF_CUDA_MERGE_" .. (is_plain and last.op:upper() or "OTHER")
end

return cuda
