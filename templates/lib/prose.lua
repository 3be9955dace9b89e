-- What a spec declares, in words, for headers and reference pages.
local c = require "lib.c"
local expression = require "lib.expression"
local list = require "lib.list"

local prose = {}

function prose.type(operand)
  return operand.dtype or operand.type_attr and operand.type_attr.name or "any type"
end

local SHARES = { gathered = "multiplied", scattered = "divided" }

-- Whether an output's axis 0 follows the group's size.
function prose.has_shares(op)
  return #list.filter(op.outputs, function(output) return SHARES[output.role] end) > 0
end

-- nil for an operand that has at most a least rank.
function prose.shape_rule(op, operand, without_broadcast)
  local broadcast = operand.broadcast and not without_broadcast
  local values = operand.value_input or operand.value_attr
  if operand.role == "listed" then return "the sizes in " .. values.name end
  if operand.role == "permuted" then return ("the shape of %s, permuted by %s"):format(op.primary.name, values.name) end
  if SHARES[operand.role] then
    return ("the shape of %s, with axis 0 %s by %s"):format(op.primary.name, SHARES[operand.role], op.group.size.name)
  end
  if operand.role == "channel" then return "one element per channel of " .. op.primary.name end
  if operand.role == "row" then
    return ("the shape of %s without its last axis"):format(op.primary.name)
      .. (broadcast and ", or one that broadcasts to it" or "")
  end
  if operand ~= op.primary and operand.role == "element" then
    return "the shape of " .. op.primary.name
      .. (broadcast and ", in which axes before the last may be 1 or missing" or "")
  end
  return operand.rank and "rank " .. operand.rank
end

function prose.shape(op, operand)
  local least = (operand.min_rank or 0) > 0 and ("rank %d or more"):format(operand.min_rank) or "any shape"
  return (prose.shape_rule(op, operand) or least) .. (operand.host and ", in CPU memory" or "")
    .. (operand.optional and ", or NULL" or "") .. (operand.variadic and ", any number of them" or "")
end

function prose.value(attr, value)
  if attr.kind == "ints" then return "[" .. table.concat(value, ",") .. "]" end
  if attr.kind == "string" then return '"' .. value .. '"' end
  if attr.is_unsigned then return c.uint64(value) end
  return type(value) == "number" and c.decimal(value) or value
end

local KINDS = { int = "an integer", float = "a number", string = "a string", ints = "a list of integers" }

function prose.choices(attr)
  if attr.values then return table.concat(attr.values, ", ") end
  local kind = attr.is_unsigned and "an unsigned integer" or KINDS[attr.kind]
  return kind .. (attr.min and ", at least " .. prose.value(attr, attr.min) or "")
    .. (attr.max and ", at most " .. prose.value(attr, attr.max) or "")
end

function prose.channel_axis(op)
  local operands = list.join(op.inputs, op.outputs)
  if #list.filter(operands, function(operand) return operand.role == "channel" end) == 0 then return nil end
  if not op.layout then return "The channel axis is the last." end
  return ("The channel axis is the last if %s is NHWC, and axis 1 if it is NCHW."):format(op.layout.attr.name)
end

function prose.layout(op)
  if op.layout_agnostic then return "agnostic: it commutes with one transpose of all its operands" end
  if not op.layout then return "fixed: no operand may be transposed for it" end
  local moved = list.names(list.join(op.layout.inputs, op.layout.outputs))
  return ("chosen by %s; %s%s"):format(
    op.layout.attr.name,
    #moved > 0 and table.concat(moved, ", ") .. " may be transposed to change it"
      or "no operand may be transposed to change it",
    op.layout.on_gpu and "; best on a GPU: " .. op.layout.on_gpu or "")
end

function prose.effects(op)
  if #op.effects == 0 then return "none" end
  return table.concat(list.map(op.effects, function(effect)
    return effect.access .. " " .. effect.resource .. (effect.per_device and " (per device)" or "")
  end), ", ")
end

local VIEWS = "may be views, with a dense last axis and any other strides that are not negative."

local MEMORY = {
  nothing = "Operands " .. VIEWS .. " An output may be exactly the same memory as an input of the full"
    .. " shape; any other overlap with an output is refused.",
  channel = "Inputs " .. VIEWS .. " Outputs must be dense. An output may be exactly the same memory as a"
    .. " per-channel input; any other overlap with an output is refused.",
  all = "Inputs " .. VIEWS .. " An output may be exactly the same memory as an input that is declared"
    .. " with rank 0; any other overlap with an output is refused.",
  row = "A row is the last axis, which must be dense; the others may have any strides that are not negative."
    .. " An output may be exactly the same memory as an input of its shape that is not per-channel; any other"
    .. " overlap with an output is refused.",
  ranks = "Operands must be dense. The output may be exactly the same memory as an input of its"
    .. " shape; any other overlap with it is refused. Every rank of the context's group must make the"
    .. " call, and each waits for the others (see opforge/group.h).",
  ranks_on_rows = "Operands must be dense. An output may be exactly the same memory as an input of its shape"
    .. " that is not per-channel; any other overlap with an output is refused, as is any with another rank's"
    .. " operands. Every rank of the context's group must make the call, and each waits for the others"
    .. " (see opforge/group.h). Each finishes all the rows itself, with its own other inputs.",
}

-- What an all_reduce's finish reads, but the ranks do not compare.
local function unchecked_agreement(op)
  local names, first_time = {}, list.first_time()
  for _, variant in ipairs(op.variants) do
    for _, node in ipairs(expression.leaves(expression.stage(variant, "finish").expression)) do
      local read = node.operand or node.attr
      local is_compared = node.attr and read ~= op.group.key and read ~= op.group.timeout
      if read and not is_compared and first_time(read) then names[#names + 1] = read.name end
    end
  end
  if #names == 0 then return "" end
  return (" Any rank may finish any part of the output for all, so %s must be the same on every rank;"
    .. " that is not checked."):format(table.concat(names, " and "))
end

local IN_PASSES = "The last axis must be dense; the others may have any strides that are not negative."
  .. " An output may be exactly the same memory as an input of its shape, such as the gradient that comes in;"
  .. " any other overlap with an output is refused."

local ON_PLANES = " In NCHW a row is a plane: the axes after the channel axis, which must all be dense."

function prose.memory(op)
  if op.passes then
    local on_planes = list.filter(op.passes, function(pass) return pass.pass:find("planes") end)
    return IN_PASSES .. (#on_planes > 0 and ON_PLANES or "")
  end
  if not op.stem then
    local finishes_for_all = op.reduces_over.ranks and not op.on_rows
    return expression.by_reductions(op, MEMORY) .. (finishes_for_all and unchecked_agreement(op) or "")
  end
  local overlap = not op.in_place and "An output may overlap no other operand."
    or prose.has_shares(op) and "The smaller of " .. op.primary.name .. " and the output may be exactly this rank's"
      .. " share of the larger; any other overlap is refused."
    or "An output may be exactly the same memory as an input; any other overlap with it is refused."
  return table.concat(list.join(
    { #op.inputs + #op.outputs > 0 and "Operands must be dense. " .. overlap or nil },
    { op.group and "Every rank of the context's group must make the call (see opforge/group.h)." }), " ")
end

local PASS_ORDER = { "total", "total_of_planes", "finish", "rows", "planes" }

local function formulas_of_passes(op)
  local rows = {}
  for _, name in ipairs(PASS_ORDER) do
    for _, pass in ipairs(list.filter(op.passes, function(each) return each.pass == name end)) do
      rows = list.join(rows, list.map(prose.formulas(pass), function(row)
        return list.copy_with(row, { stage = name:gsub("_", " ") })
      end))
    end
  end
  return rows
end

-- Each distinct formula of the op, as { stage, when, formula }.
function prose.formulas(op)
  if op.passes then return formulas_of_passes(op) end
  local rows, stages = {}, op.on_rows and { "rows" } or list.names(expression.stages(op.variants[1]))
  if op.reduces_over.ranks then stages = { "merge", stages[#stages] } end -- the term is the primary input itself
  for _, stage in ipairs(stages) do
    local selectors, first_time = expression.selectors_of(op, stage), list.first_time()
    for _, variant in ipairs(op.variants) do
      local when = table.concat(list.map(selectors, function(attr)
        return attr.name .. " = " .. variant.values[attr.name]
      end), ", ")
      if first_time(when) then
        local init = expression.stage(variant, stage).init
        local formula = expression.stage_formula(op, variant, stage)
        if init then formula = formula .. ", from " .. expression.number(init) end
        rows[#rows + 1] = { stage = stage, when = when == "" and "always" or when, formula = formula }
      end
    end
  end
  return rows
end

-- Text that Markdown shows as it is, on one line.
function prose.markdown(text)
  text = text:gsub("[%c%s]+", " "):gsub("^ ", ""):gsub("[\\`*%[%]<>|&~#$]", "\\%0")
  -- An underscore inside a word means nothing, and names are full of them.
  text = text:gsub("[%w_]+", function(word) return word:find("^%w.*%w$") and word or (word:gsub("_", "\\_")) end)
  return (text:gsub("^[-+=]", "\\%0"):gsub("^(%d+)([.)])", "%1\\%2"))
end

return prose
