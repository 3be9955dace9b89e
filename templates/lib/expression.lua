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

-- The value of a const node, in text.
function expression.number(node)
  return node.is_unsigned and c.uint64(node.value) or c.decimal(node.value)
end

-- An operand's or attribute's name, with an underscore if a formula has another use for it.
local function formula_name(name, params)
  local is_taken = name:find("^t%d+$") or name == "inf" or name == "nan" or list.index_of(params, name)
  return is_taken and name .. "_" or name
end

-- The name of a param or a kept value in a kernel on rows, given its node or its target.
function expression.row_value_name(item)
  local is_kept = item.kept or item.op == "kept"
  return (is_kept and "k" or "r") .. (item.kept or item.param or item.index) + 1
end

-- The expression as a person would write it: "t1 = a * b; y = t1 + t1". It has only one reading.
-- The result at place i is given to the function words[i], if there is one.
function expression.formula(expr, params, result_names, words)
  local steps, results = expression.lower(expr, function(node, args)
    local infix = INFIX[node.op]
    if infix then
      return ("%s %s %s"):format(bracket(node.args[1], args[1], infix[2]), infix[1],
                                 bracket(node.args[2], args[2], infix[2] + 1))
    end
    if node.op == "neg" then return "-" .. bracket(node.args[1], args[1], math.huge) end
    if node.op == "const" then return expression.number(node) end
    if node.op == "param" or node.op == "kept" then return params[node.index + 1] or expression.row_value_name(node) end
    if node.op == "cast" then return ("cast(%s, %s)"):format(node.dtype, args[1]) end
    if node.operand or node.attr then return formula_name((node.operand or node.attr).name, params) end
    return ("%s(%s)"):format(node.op, table.concat(args, ", "))
  end)
  return table.concat(list.join(
    list.map(steps, function(step) return step.name .. " = " .. step.text end),
    list.map(results, function(text, i)
      if words and words[i] then text = ("%s(%s)"):format(words[i], text) end
      return result_names and formula_name(result_names[i], params) .. " = " .. text or text
    end)
  ), "; ")
end

local LEAF_RANKS = {
  param = 0, kept = 100, input = 200, scalar = 300, column = 400, column_count = 401, row_length = 402,
}

-- What the expression reads, in the order of a function's parameters.
function expression.leaves(expr)
  local leaves = list.filter(expr.nodes, function(node) return LEAF_RANKS[node.op] end)
  local function place(node) return LEAF_RANKS[node.op] + ((node.operand or node.attr or node).index or 0) end
  table.sort(leaves, function(a, b) return place(a) < place(b) end)
  return leaves
end

-- A variant's expressions in the order that they are applied, as { name, expression, init? }: that of
-- each phase, and then the merges that the spec wrote.
function expression.stages(variant)
  local stages = {}
  for _, phase in ipairs(variant.phases or {}) do
    stages[#stages + 1] = phase
    for _, reduction in ipairs(phase.reductions) do
      local merge = { name = "merge", expression = reduction.merge, init = reduction.init }
      stages[#stages + 1] = not reduction.word and merge or nil
    end
  end
  return stages
end

-- The stage of that name, or nil. "rows" is the whole of a kernel on rows.
function expression.stage(variant, name)
  if name == "rows" or name == "merge" and variant.rows then return { name = name, expression = variant[name] } end
  return list.filter(expression.stages(variant), function(stage) return stage.name == name end)[1]
end

-- What `cases` holds for the op's reductions, under "nothing", "channel", "all", "ranks", "row" or
-- "ranks_on_rows". The last two are for every kernel on rows, be it one with no reduction along them.
function expression.by_reductions(op, cases)
  local overs = {}
  for over in pairs(op.reduces_over) do overs[#overs + 1] = over end
  if op.on_rows and op.reduces_over.ranks then overs = { "ranks_on_rows" } end
  local key = #overs > 0 and table.concat(overs, " and ") or op.on_rows and "row" or "nothing"
  return cases[key] or error(("%s reduces over %s, for which this template has no case"):format(op.name, key), 2)
end

-- Whether any stage of the variant reads an input or attribute.
function expression.reads(variant, item)
  for _, stage in ipairs(list.join(expression.stages(variant), { variant.merge and { expression = variant.merge } })) do
    for _, node in ipairs(stage.expression.nodes) do
      if (node.operand or node.attr) == item then return true end
    end
  end
  return false
end

function expression.is_identity(expr)
  return #expr.results == 1 and #expr.nodes == 1 and #expression.leaves(expr) == 1
    and expr.nodes[1].op ~= "scalar" and not expr.nodes[1].is_condition
end

-- Whether a loop adds that target's values down each column.
function expression.sums_column(target)
  return target.output and target.output.is_summed and target.output.role == "channel"
end

-- Its place among the loop's such targets, from 0.
function expression.number_of_sum(stage, target)
  return list.index_of(list.filter(stage.targets, expression.sums_column), target) - 1
end

-- What a stage of a kernel on rows calls each of its results.
function expression.target_names(stage, name_of)
  return list.map(stage.targets, function(target)
    return target.output and name_of(target.output) or expression.row_value_name(target)
  end)
end

local function summing_word(output)
  return output.is_summed and "sum_over_rows"
end

function expression.stage_formula(op, variant, stage)
  local found = expression.stage(variant, stage)
  local expr = found.expression
  if op.on_rows and found.targets then
    local words = {}
    for i, target in ipairs(found.targets) do
      words[i] = target.reduction and target.reduction.word or target.output and summing_word(target.output)
    end
    return expression.formula(expr, {}, expression.target_names(found, function(output) return output.name end), words)
  end
  if stage == "merge" then return expression.formula(expr, { "a", "b" }) end
  if stage == "term" then return expression.formula(expr, {}) end
  local words = {}
  for i, output in ipairs(op.outputs) do words[i] = summing_word(output) end
  return expression.formula(expr, variant.merge and { "merged" } or {}, list.names(op.outputs), words)
end

-- A text that two expressions share only if they compute the same. It holds no name from the spec.
function expression.structure(expr)
  local steps, results = expression.lower(expr, function(node, args)
    local leaf = (node.operand or node.attr or node).index or node.value and c.decimal(node.value)
    local detail = (node.is_condition and "?" or "") .. (node.dtype or "") .. (node.is_left_to_store and "!" or "")
    return ("%s%s(%s)"):format(node.op, detail, leaf or table.concat(args, ","))
  end)
  return table.concat(list.map(steps, function(step) return step.text end), ";") .. "=" .. table.concat(results, ";")
end

-- The selectors that a stage's arithmetic depends on. Variants that agree on these share its code.
function expression.selectors_of(op, stage)
  local formulas = list.map(op.variants, function(variant)
    local found = expression.stage(variant, stage)
    local targets = list.map(found and found.targets or {}, function(target)
      return target.output and target.output.index or expression.row_value_name(target)
    end)
    return found and expression.structure(found.expression) .. ">" .. table.concat(targets, ",") or ""
  end)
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

-- One word for a selector's value. That of an enum starts with a capital or a digit, as no word of
-- the templates' does. A value that is no such word gets its position: "Relu_Neg" is "2xReluNeg".
local function word_of(attr, value)
  if attr.kind == "type" then return value end
  local word = ("_" .. value):gsub("_+(%w?)", string.upper)
  return value:find("^%a%w*$") and word or list.index_of(attr.values, value) .. "x" .. word
end

-- A variant's values of some selectors, as the end of a name: "_f32_Add". Other values give another.
function expression.suffix(variant, selectors)
  return table.concat(list.map(selectors, function(attr) return "_" .. word_of(attr, variant.values[attr.name]) end))
end

return expression
