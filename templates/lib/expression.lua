-- Turning a traced expression into text, in any language. It knows no op and no type.
local c = require "lib.c"
local list = require "lib.list"

local expression = {}

local LONGEST_ARGUMENT = 40

-- spell(node, argument_texts) gives a node's text. A value that is used twice, or is too long to
-- read in place, is given a name. Returns those as { name, text, node }, and the results' texts.
function expression.lower(expr, spell)
  local texts, steps, is_result = {}, {}, {}
  for _, node in ipairs(expr.results) do is_result[node] = true end
  for _, node in ipairs(expr.nodes) do
    local text = spell(node, list.map(node.args, function(arg) return texts[arg] end))
    if #node.args > 0 and (node.uses > 1 or (#text > LONGEST_ARGUMENT and not is_result[node])) then
      steps[#steps + 1] = { name = "t" .. #steps + 1, text = text, node = node }
      text = steps[#steps].name
    end
    texts[node] = text
  end
  return steps, list.map(expr.results, function(node) return texts[node] end)
end

local INFIX = {
  lt = { "<", 1 }, le = { "<=", 1 }, gt = { ">", 1 }, ge = { ">=", 1 }, eq = { "==", 1 },
  add = { "+", 2 }, sub = { "-", 2 }, mul = { "*", 3 }, div = { "/", 3 },
}

local function bracket(node, text, loosest)
  local infix = INFIX[node.op]
  return infix and infix[2] < loosest and text:find(" ") and "(" .. text .. ")" or text
end

-- The expression as a person would write it: "t1 = a * b; y = t1 + t1".
function expression.formula(expr, params, result_names)
  local steps, results = expression.lower(expr, function(node, args)
    local infix = INFIX[node.op]
    if infix then
      return ("%s %s %s"):format(bracket(node.args[1], args[1], infix[2]), infix[1],
                                 bracket(node.args[2], args[2], infix[2] + 1))
    end
    if node.op == "neg" then return "-" .. bracket(node.args[1], args[1], math.huge) end
    if node.op == "const" then return c.decimal(node.value) end
    if node.op == "param" then return params[node.index + 1] end
    if #args == 0 then return (node.operand or node.attr).name end
    return ("%s(%s)"):format(node.op, table.concat(args, ", "))
  end)
  return table.concat(list.join(
    list.map(steps, function(step) return step.name .. " = " .. step.text end),
    list.map(results, function(text, i) return result_names and result_names[i] .. " = " .. text or text end)
  ), "; ")
end

-- What the expression reads, in the order of a function's parameters: params, inputs, scalars.
function expression.leaves(expr)
  local rank = { param = 0, input = 100, scalar = 200 }
  local leaves = list.filter(expr.nodes, function(node) return rank[node.op] end)
  local function place(node) return rank[node.op] + (node.operand or node.attr or node).index end
  table.sort(leaves, function(a, b) return place(a) < place(b) end)
  return leaves
end

function expression.is_identity(expr)
  return #expr.results == 1 and #expr.nodes == 1 and #expression.leaves(expr) == 1
    and expr.nodes[1].op ~= "scalar" and not expr.nodes[1].is_condition
end

-- The formula of one stage of a variant: "map", "term", "merge" or "finish".
function expression.stage_formula(op, variant, stage)
  if stage == "merge" then return expression.formula(variant.merge, { "a", "b" }) end
  if stage == "term" then return expression.formula(variant.term, {}) end
  return expression.formula(variant[stage], { "merged" }, list.names(op.outputs))
end

-- The selectors that a stage's formula depends on. Variants that agree on these share its code.
function expression.selectors_of(op, stage)
  local formulas = list.map(op.variants, function(v) return expression.stage_formula(op, v, stage) end)
  return list.filter(op.selectors, function(selector)
    local formula_by_others = {}
    for index, variant in ipairs(op.variants) do
      local others = table.concat(list.map(op.selectors, function(other)
        return other ~= selector and variant.values[other.name]
      end), " ")
      if (formula_by_others[others] or formulas[index]) ~= formulas[index] then return true end
      formula_by_others[others] = formulas[index]
    end
    return false
  end)
end

-- A variant's values of some selectors, as the end of a name: "_f32_add".
function expression.suffix(variant, selectors)
  return table.concat(list.map(selectors, function(attr) return "_" .. variant.values[attr.name]:lower() end))
end

-- The stages that each pattern has, in the order that they are applied.
expression.STAGES = {
  map = { "map" },
  reduce = { "term", "merge", "finish" },
  all_reduce = { "merge", "finish" },
}

return expression
