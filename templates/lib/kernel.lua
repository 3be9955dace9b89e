-- One variant of an op, and its arithmetic in the vectors of runtime/cpu/vec.h. CUDA has the same
-- vectors, with one lane.
local c = require "lib.c"
local expression = require "lib.expression"
local list = require "lib.list"

local kernel = {}

-- The names that an arithmetic function uses for itself.
local LOCALS = "a b merged"
local LOCAL_PATTERNS = { "^t%d+$", "^[vm][fiuc]%d+", "^V[FIUC]%d+", "^reg_" }

local ROW_LOCALS = "column column_count row_length"
local ROW_LOCAL_PATTERNS = list.join(LOCAL_PATTERNS, { "^[rk]%d+$" })

local LOOPS = { nothing = "map", channel = "reduce", all = "reduce", ranks = "all_reduce", row = "rows",
                ranks_on_rows = "all_reduce" }

local Kernel = {}
Kernel.__index = Kernel

-- The runtime's loop for the op's kernels.
function kernel.loop_of(op)
  return expression.by_reductions(op, LOOPS)
end

-- The passes of a backward op that has some. They are for one file, which defines nothing twice.
function kernel.passes(op)
  local first_time = list.first_time()
  return op.passes and list.map(op.passes, function(pass) return list.copy_with(pass, { first_time = first_time }) end)
end

function kernel.generated_for(device)
  return list.filter(ops, function(op) return op.devices[device] and #op.variants > 0 end)
end

local function new_kernel(op, variant, shared)
  local stages, init = expression.stages(variant), false
  for _, stage in ipairs(stages) do init = stage.init or init end
  local suffix = expression.suffix(variant, op.selectors)
  return setmetatable({
    op = op,
    variant = variant,
    name = op.c_name .. (suffix == "" and "_kernel" or suffix),
    vector = "v" .. variant.compute,
    loop = kernel.loop_of(op),
    stages = stages,
    init = init and c.constant(init.value, variant.compute),
    starts_at_zero = init and init.value == 0,
    name_of = shared.name_of,
    first_time = shared.first_time,
    first_named = shared.first_named,
    selectors_of = shared.selectors_of,
  }, Kernel)
end

-- Whether every operand has that type.
function Kernel:is_all(wanted)
  for _, dtype in pairs(self.variant.dtypes) do
    if dtype ~= wanted then return false end
  end
  return true
end

local IGNORES_SIGN = { input = true, param = true, scalar = true, add = true, sub = true, mul = true, neg = true }

-- Equal for variants that can share their kernels. Wrapping arithmetic is the same whether an
-- integer is signed or not.
local function identity_of(k)
  local compute = dtypes[k.variant.compute]
  local is_shared = (compute.kind == "int" or compute.kind == "uint") and k:is_all(compute.name)
    and (not k.init or k.starts_at_zero) and not k.op.on_rows
  local structures = list.map(k.stages, function(stage)
    for _, node in ipairs(stage.expression.nodes) do
      is_shared = is_shared and (IGNORES_SIGN[node.op] or math.type(node.value) == "integer")
    end
    return expression.structure(stage.expression)
  end)
  return is_shared and compute.bytes .. table.concat(structures, "\n") or k.name
end

-- Each of the op's variants, in the order of its dispatch table. Its owner is the one whose code it runs.
function kernel.variants(op)
  local name_of = op.on_rows and c.namer(op, ROW_LOCALS, ROW_LOCAL_PATTERNS) or c.namer(op, LOCALS, LOCAL_PATTERNS)
  local shared = { name_of = name_of, first_time = op.first_time or list.first_time(),
                   first_named = list.first_named(), selectors_of = {} }
  local owners = {}
  return list.map(op.variants, function(variant)
    local k = new_kernel(op, variant, shared)
    local identity = identity_of(k)
    owners[identity] = owners[identity] or k
    k.owner = owners[identity]
    k.sharing = k.owner == k and "" or (" /* the same bits for %s */"):format(k.name)
    return k
  end)
end

function kernel.distinct(kernels)
  return list.filter(kernels, function(k) return k.owner == k end)
end

function Kernel:dtype(operand)
  return self.variant.dtypes[operand.name]
end

-- The loops' word for an operand's type. In C, bool is a macro or a keyword.
function Kernel:type_word(operand)
  return self:dtype(operand) == "bool" and "boolean" or self:dtype(operand)
end

-- ---- Arithmetic

function Kernel:constant(value)
  return ("%s_splat(%s)"):format(self.vector, c.constant(value, self.variant.compute))
end

-- nil if the stage only passes a value on.
function Kernel:function_name(stage)
  if expression.is_identity(stage.expression) then return nil end
  local selectors = self.selectors_of[stage.name] or expression.selectors_of(self.op, stage.name)
  self.selectors_of[stage.name] = selectors
  return ("%s%s_%s%s"):format(self.op.c_name, stage.name == "map" and "" or "_" .. stage.name, self.vector,
                              expression.suffix(self.variant, selectors))
end

local function leaf_name(k, stage, node)
  if node.operand or node.attr then return k.name_of(node.operand or node.attr) end
  if k.op.on_rows then return node.index and expression.row_value_name(node) or node.op end
  return stage.name ~= "merge" and "merged" or node.index == 0 and "a" or "b"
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

-- An integer kernel saturates to another integer type by comparing.
local function saturated(k, text, to)
  local from = dtypes[k.variant.compute]
  local function value_bits(dtype) return dtype.bytes * 8 - (dtype.kind == "int" and 1 or 0) end
  if from.kind == "int" and (to.kind == "uint" or to.bytes < from.bytes) then
    text = ("%s_max(%s, %s)"):format(k.vector, text, k:constant(to.kind == "int" and -(1 << value_bits(to)) or 0))
  end
  if value_bits(to) >= value_bits(from) then return text end
  return ("%s_min(%s, %s)"):format(k.vector, text, k:constant((1 << value_bits(to)) - 1))
end

local ROUNDS = { round = true, floor = true, ceil = true }

-- The text of a node that rounds or casts; nil for any other.
local function converted(k, node, text)
  local is_float = dtypes[k.variant.compute].kind == "float"
  if node.op ~= "cast" then return ROUNDS[node.op] and not is_float and text or nil end
  if not is_float then return saturated(k, text, dtypes[node.dtype]) end
  if node.is_left_to_store or node.dtype == k.variant.compute or node.dtype == "f64" then return text end
  return ("%s_cast_%s(%s)"):format(k.vector, node.dtype, text)
end

-- A stage's named steps and its results. In memory and as a parameter, a condition is 0 or 1.
local function lower(k, stage)
  local expr, v = stage.expression, k.vector
  local steps, results = expression.lower(expr, function(node, args)
    if node.op == "const" then return k:constant(node.value) end
    local bound, place = bound_of(node, k.variant.compute)
    if bound then return ("%s_%s(%s, %s)"):format(v, bound, args[3 - place], args[place]) end
    if #args > 0 then
      return converted(k, node, args[1]) or ("%s_%s(%s)"):format(v, node.op, table.concat(args, ", "))
    end
    local name = leaf_name(k, stage, node)
    return node.is_condition and ("%s_gt(%s, %s)"):format(v, name, k:constant(0)) or name
  end)
  for _, step in ipairs(steps) do
    step.type = step.node.is_condition and "m" .. k.variant.compute or v
  end
  return steps, list.map(results, function(text, index)
    if not expr.results[index].is_condition then return text end
    return ("%s_where(%s, %s, %s)"):format(v, text, k:constant(1), k:constant(0))
  end)
end

-- The functions that this variant is the first to need, with the types and formulas that are new too.
function Kernel:new_functions()
  return list.map(self.stages, function(stage)
    local name = self:function_name(stage)
    if not name or not self.first_time(name) then return nil end
    local steps, results = lower(self, stage)
    local type = #results == 1 and self.vector or self.op.on_rows and name .. "_results"
      or ("%s_%s_outputs"):format(self.op.c_name, self.vector)
    local formula = expression.stage_formula(self.op, self.variant, stage.name)
    local parameters = list.map(expression.leaves(stage.expression), function(node)
      return self.vector .. " " .. leaf_name(self, stage, node)
    end)
    return {
      name = name,
      type = type,
      parameters = #parameters > 0 and parameters or { "void" },
      steps = steps,
      results = results,
      new_fields = #results > 1 and self.first_time(type) and expression.target_names(stage, self.name_of),
      new_formula = self.first_time(stage.name .. ": " .. formula) and formula,
    }
  end)
end

return kernel
