-- Spelling one op's arithmetic in the vectors of runtime/cpu/vec.h.
local c = require "lib.c"
local expression = require "lib.expression"
local list = require "lib.list"

local cpu = {}

-- The names that the kernel templates use for themselves.
local LOCALS = "a b at block channel given half i last merged other rank result row rows step steps STEPS "
  .. "sum sums tail terms"
local LOCAL_PATTERNS = { "^t%d+$", "^[vm][fiuc]%d+", "^V[FIUC]%d+", "^reg_" }

local Kernel = {}
Kernel.__index = Kernel

-- Whether every operand has that type.
local function is_all(variant, wanted)
  for _, dtype in pairs(variant.dtypes) do
    if dtype ~= wanted then return false end
  end
  return true
end

-- One variant of an op.
local function new_kernel(op, variant, shared)
  return setmetatable({
    op = op,
    variant = variant,
    name = op.c_name .. expression.suffix(variant, op.selectors),
    vector = "v" .. variant.compute,
    lanes = ("V%s_LANES"):format(variant.compute:upper()),
    lane = c.stored(variant.compute),
    is_split = op.pattern ~= "reduce" and is_all(variant, "bf16"),
    name_of = shared.name_of,
    selectors_of = shared.selectors_of,
    first_time = shared.first_time,
  }, Kernel)
end

-- Each of the op's variants, in the order of its dispatch table.
function cpu.kernels(op)
  local shared = {
    name_of = c.namer(op, LOCALS, LOCAL_PATTERNS),
    selectors_of = {},
    first_time = list.first_time(),
  }
  for _, stage in ipairs(expression.STAGES[op.pattern]) do
    shared.selectors_of[stage] = expression.selectors_of(op, stage)
  end
  return list.map(op.variants, function(variant) return new_kernel(op, variant, shared) end)
end

local IGNORES_SIGN = { input = true, param = true, scalar = true, add = true, sub = true, mul = true, neg = true }

-- Equal for variants that can share their kernels. Wrapping arithmetic is the same whether an
-- integer is signed or not.
function Kernel:identity()
  local variant = self.variant
  local compute = dtypes[variant.compute]
  local is_shared = (compute.kind == "int" or compute.kind == "uint") and (not variant.init or variant.init.value == 0)
  is_shared = is_shared and is_all(variant, compute.name)
  local formulas = list.map(expression.STAGES[self.op.pattern], function(stage)
    for _, node in ipairs(variant[stage].nodes) do is_shared = is_shared and IGNORES_SIGN[node.op] end
    return expression.stage_formula(self.op, variant, stage)
  end)
  return is_shared and compute.bytes .. table.concat(formulas, "\n") or self.name
end

-- ---- Memory

function Kernel:dtype(operand)
  return self.variant.dtypes[operand.name]
end

function Kernel:stored(operand)
  return c.stored(self:dtype(operand))
end

-- The ending of the load and store functions for elements of a type.
function Kernel:access(dtype)
  if dtype == self.variant.compute then return "" end
  return "_" .. dtype .. (self.is_split and "_split" or "")
end

function Kernel:load(dtype, address)
  return ("%s_load%s(%s)"):format(self.vector, self:access(dtype), address)
end

function Kernel:store_function(operand)
  return ("%s_store%s%s"):format(self.vector, self:access(self:dtype(operand)), self.is_exact and "_exact" or "")
end

-- bf16 terms load fastest with their even and odd elements apart, and are put in order once summed.
function Kernel:splits_terms(dtype)
  return dtype == "bf16" and self.vector == "vf32"
end

-- The same kernel, for a reduce with one bf16 term to a channel. It keeps even and odd elements apart
-- to the end if all its operands allow that. Zero plus a term, stored as it is, needs no rounding.
function Kernel:splitting()
  local variant = self.variant
  local is_split, merged = is_all(variant, "bf16"), variant.merge.results[1]
  local is_sum = merged.op == "add" and merged.args[1].op == "param" and merged.args[2].op == "param"
  local is_exact = is_split and is_sum and variant.init.value == 0 and expression.is_identity(variant.finish)
  return setmetatable({ is_split = is_split, is_exact = is_exact and variant.finish.results[1].op == "param" },
                      { __index = self })
end

-- The per-channel inputs of a map that are converted as they are loaded. A tile does that only once.
function Kernel:widened_inputs(stage)
  return list.map(self.op.pattern == "map" and self:reads("input", stage) or {}, function(node)
    return node.operand.role == "channel" and self:dtype(node.operand) ~= self.variant.compute and node.operand
  end)
end

function Kernel:tile_columns(stage)
  return ("OPF_TILE_COLUMNS(%s, %d)"):format(self.lane, #self:widened_inputs(stage))
end

-- One stored element in every lane.
function Kernel:broadcast(dtype, element)
  if dtypes[dtype].kind == "complex" then return ("%s_splat_pair(%s)"):format(self.vector, element) end
  if dtype ~= self.variant.compute then element = ("opf_%s_get(%s)"):format(dtype, element) end
  return ("%s_splat(%s)"):format(self.vector, element)
end

-- The operand types that vec.h has no load and store for.
function Kernel:conversions()
  return list.map(list.join(self.op.inputs, self.op.outputs), function(operand)
    local dtype, compute = self:dtype(operand), self.variant.compute
    local built_in = dtype == compute or (compute == "f32" and dtypes[dtype].kind == "float")
    return not built_in and self.first_time(compute .. " from " .. dtype) and dtype
  end)
end

-- ---- Arithmetic

function Kernel:constant(value)
  return ("%s_splat(%s)"):format(self.vector, c.constant(value, self.variant.compute))
end

function Kernel:leaf_name(stage, node)
  if node.op ~= "param" then return self.name_of(node.operand or node.attr) end
  return stage ~= "merge" and "merged" or node.index == 0 and "a" or "b"
end

function Kernel:function_name(stage)
  return ("%s%s_%s%s"):format(self.op.c_name, stage == "map" and "" or "_" .. stage, self.vector,
                              expression.suffix(self.variant, self.selectors_of[stage]))
end

-- A float's min or max with a constant is one comparison, unless that constant is a NaN or the
-- zero that loses a tie. Returns the function's name and the constant's place among the arguments.
local function bound_of(node, compute)
  if (node.op ~= "min" and node.op ~= "max") or dtypes[compute].kind ~= "float" then return nil end
  for place, arg in ipairs(node.args) do
    local value = arg.op == "const" and arg.value * 1.0
    local wins_ties = value and (math.abs(value) > 1e-37 or 1 / value == (node.op == "max" and math.huge or -math.huge))
    if wins_ties then return node.op == "max" and "at_least" or "at_most", place end
  end
  return nil
end

-- A stage's named steps and its results. In memory and as a parameter, a condition is 0 or 1.
function Kernel:lower(stage)
  local expr, v = self.variant[stage], self.vector
  local steps, results = expression.lower(expr, function(node, args)
    if node.op == "const" then return self:constant(node.value) end
    local bound, place = bound_of(node, self.variant.compute)
    if bound then return ("%s_%s(%s, %s)"):format(v, bound, args[3 - place], args[place]) end
    if #args > 0 then return ("%s_%s(%s)"):format(v, node.op, table.concat(args, ", ")) end
    local name = self:leaf_name(stage, node)
    return node.is_condition and ("%s_gt(%s, %s)"):format(v, name, self:constant(0)) or name
  end)
  for _, step in ipairs(steps) do
    step.type = step.node.is_condition and "m" .. self.variant.compute or v
  end
  return steps, list.map(results, function(text, index)
    if not expr.results[index].is_condition then return text end
    return ("%s_where(%s, %s, %s)"):format(v, text, self:constant(1), self:constant(0))
  end)
end

function Kernel:result_type(stage)
  if #self.variant[stage].results == 1 then return self.vector end
  return ("%s_%s_outputs"):format(self.op.c_name, self.vector)
end

-- The nodes of a kind ("input", "scalar" or "param") that any of the stages reads, once each.
function Kernel:reads(kind, ...)
  local first_time, nodes = list.first_time(), {}
  for _, stage in ipairs({ ... }) do
    nodes = list.join(nodes, expression.leaves(self.variant[stage]))
  end
  return list.filter(nodes, function(node)
    return node.op == kind and first_time(node.operand or node.attr or node.index)
  end)
end

function Kernel:scalar(attr)
  local field = attr.kind == "int" and "integer" or "real"
  return ("%s_splat(block->attrs[%d].%s)"):format(self.vector, attr.index, field)
end

-- A call of a stage, as head, arguments and tail for c.wrap. value_of(node) spells what is loaded.
function Kernel:call(stage, value_of)
  local args = list.map(expression.leaves(self.variant[stage]), function(node)
    return node.op == "scalar" and self.name_of(node.attr) or value_of(node)
  end)
  if expression.is_identity(self.variant[stage]) then return "", args, "" end
  return self:function_name(stage) .. "(", args, ")"
end

-- `prefix` and the call as one statement, on a line that is indented by indent.
function Kernel:statement(indent, prefix, stage, value_of)
  local head, args, tail = self:call(stage, value_of)
  return c.wrap(indent, prefix .. head, args, tail .. ";")
end

function Kernel:merge(indent, prefix, a, b)
  return self:statement(indent, prefix, "merge", function(node) return node.index == 0 and a or b end)
end

return cpu
