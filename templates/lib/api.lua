-- The names and types of an op's public C interface.
local c = require "lib.c"
local list = require "lib.list"

local api = {}

function api.attrs_type(op)
  return ("opf_%s_attrs"):format(op.c_name)
end

function api.enum_type(op, attr)
  return ("opf_%s_%s"):format(op.c_name, attr.name:lower())
end

function api.enum_constant(op, attr, value)
  return ("opf_%s_%s_%s"):format(op.c_name, attr.name, value):upper()
end

-- The attributes that have a field in the attrs struct. Types come from the tensors.
function api.fields(op)
  return list.filter(op.attrs, function(attr) return attr.kind ~= "type" end)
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
  return ("opf_%s_op_default_%s"):format(op.c_name, attr.name)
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
  return list.index_of(names, name) and name .. "_" or name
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
  return c.wrap(0, ("%sopf_status opf_%s("):format(head, op.c_name), params, ")" .. tail)
end

return api
