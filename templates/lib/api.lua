-- The names and types of an op's public C interface.
-- luacheck: read globals runtime_names c_prefix
local c = require "lib.c"
local list = require "lib.list"

local api = {}

-- Whether an op of the same name in another library is the one that the name means.
api.yields = c_prefix ~= "opf"

-- The op's name in C, which its other names start with.
function api.stem(op)
  return c_prefix .. "_" .. op.c_name
end

-- A name of the op's gets an underscore if the runtime has it too.
local function own(name)
  return runtime_names[name] and name .. "_" or name
end

function api.function_name(op)
  return own(api.stem(op))
end

-- The op's entry in the op table.
function api.entry_name(op)
  return own(api.stem(op) .. "_op")
end

function api.attrs_type(op)
  return own(api.stem(op) .. "_attrs")
end

function api.attrs_init(op)
  return own(api.stem(op):upper() .. "_ATTRS_INIT")
end

function api.enum_type(op, attr)
  return own(("%s_%s"):format(api.stem(op), attr.name:lower()))
end

function api.enum_constant(op, attr, value)
  return own(("%s_%s_%s"):format(api.stem(op), attr.name, value):upper())
end

-- The op's usual names that only inner headers have taken. Programs can still use them.
function api.aliases(op)
  local names = { api.function_name(op), api.attrs_type(op), api.attrs_init(op) }
  for _, attr in ipairs(op.attrs) do
    if attr.kind == "enum" then
      local constants = list.map(attr.values, function(value) return api.enum_constant(op, attr, value) end)
      names = list.join(names, { api.enum_type(op, attr) }, constants)
    end
  end
  return list.map(names, function(name)
    local usual = name:match("^(.*)_$")
    return usual and runtime_names[usual] == "inner" and usual
  end)
end

-- The attributes that have a field in the attrs struct. Types come from the tensors.
function api.fields(op)
  return list.filter(op.attrs, function(attr) return attr.kind ~= "type" end)
end

-- The fields' names that a header may have defined as macros.
function api.macro_like_fields(op)
  return list.filter(list.names(api.fields(op)), c.may_be_macro)
end

local FIELD_TYPES = { int = "int64_t ", float = "double ", string = "const char *", ints = "opf_int_list " }

function api.field_declaration(op, attr)
  return (FIELD_TYPES[attr.kind] or api.enum_type(op, attr) .. " ") .. attr.name
end

local UNSET = {
  type = "OPF_NO_DTYPE", int = "OPF_UNSET_INT", float = "OPF_UNSET_FLOAT", string = "NULL",
  ints = "{NULL, OPF_UNSET_COUNT}",
}

-- The array that holds the items of a list attribute's default.
function api.default_items(op, attr)
  return ("%s_op_default_%s"):format(api.stem(op), attr.name)
end

-- A value of the attribute as a C initialiser; nil stands for unset.
function api.value(op, attr, value)
  if value == nil then return UNSET[attr.kind] or ("(%s)0"):format(api.enum_type(op, attr)) end
  if attr.kind == "type" then return c.dtype(value) end
  if attr.kind == "enum" then return api.enum_constant(op, attr, value) end
  if attr.kind == "int" then return c.int64(value) end
  if attr.kind == "float" then return c.double(value) end
  if attr.kind == "string" then return c.string(value) end
  return ("{%s, %d}"):format(#value > 0 and api.default_items(op, attr) or "NULL", #value)
end

-- Returns a function that gives an operand's name as a parameter.
function api.namer(op)
  return c.namer(op, "context attrs error inputs outputs")
end

-- The parameter that counts the tensors of a variadic input.
function api.count_name(op)
  local names = list.names(list.join(op.inputs, op.outputs))
  local name = op.inputs[#op.inputs].name .. "_count"
  return list.index_of(names, name) and name .. "_of_" or c.may_be_macro(name) and name .. "_" or name
end

-- The typed function's declaration, from head on and up to tail.
function api.prototype(op, head, tail)
  local name_of = api.namer(op)
  local function tensors(operands)
    return list.map(operands, function(operand)
      if not operand.variadic then return "const opf_tensor *" .. name_of(operand) end
      return ("const opf_tensor *const *%s, size_t %s"):format(name_of(operand), api.count_name(op))
    end)
  end
  local params = list.join({ "opf_context *context" }, tensors(op.inputs),
                           { ("const %s *attrs"):format(api.attrs_type(op)) }, tensors(op.outputs),
                           { "opf_error *error" })
  return c.wrap(0, ("%sopf_status %s("):format(head, api.function_name(op)), params, ")" .. tail)
end

return api
