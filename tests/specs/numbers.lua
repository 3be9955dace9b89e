-- Ops that reach each function, each cast, and each load and store that converts.

-- An operand for each name, of the type that type_of gives, and shaped as x.
local function operands(names, type_of)
  local all = {}
  for index, name in ipairs(names) do
    all[index] = { name, type_of and type_of(name) or "T", shape = name ~= "x" and same_as "x" or nil }
  end
  return all
end

local function last_word(name) return name:match("[^_]+$") end

local function cast_to_each(names)
  return map(function(v)
    local results = {}
    for _, name in ipairs(names) do results[name] = cast(last_word(name), v.x) end
    return results
  end)
end

local AS_INTEGERS = { "as_i8", "as_i16", "as_i32", "as_i64", "as_u8", "as_u16", "as_u32", "as_u64" }
local AS_FLOATS = { "as_f16", "as_bf16", "as_f32", "as_f64", "as_f8e4m3", "as_f8e5m2" }
local AS_FP8 = { "as_f8e4m3", "as_f8e5m2" }

op "MoreFunctions" {
  summary = "The functions beside exp and tanh, bare, so that their errors can be measured.",
  attrs = { { "T", type = { "bf16", "f32", "f64" } } },
  inputs = { { "x", "T" } },
  outputs = operands { "log", "log1p", "expm1", "erf", "round", "floor", "ceil" },
  effects = {},
  kernel = map(function(v)
    local x = v.x
    return { log = log(x), log1p = log1p(x), expm1 = expm1(x), erf = erf(x),
             round = round(x), floor = floor(x), ceil = ceil(x) }
  end),
}

op "BareExp" {
  summary = "exp without tanh, which may underflow where exp must not.",
  attrs = { { "T", type = { "f32", "f64" } } },
  inputs = { { "x", "T" } },
  outputs = operands { "y" },
  effects = {},
  kernel = map(function(v) return exp(v.x) end),
}

op "HeldAsIntegers" {
  summary = "Casts whose results stay in the compute type.",
  attrs = { { "T", type = { "f32", "f64", "i32", "u64" } } },
  inputs = { { "x", "T" } },
  outputs = operands(AS_INTEGERS),
  effects = {},
  kernel = cast_to_each(AS_INTEGERS),
}

op "HeldAsFloats" {
  summary = "The same for float types.",
  attrs = { { "T", type = { "bf16", "f32", "f64" } } },
  inputs = { { "x", "T" } },
  outputs = operands(AS_FLOATS),
  effects = {},
  kernel = cast_to_each(AS_FLOATS),
}

op "StoredAsIntegers" {
  summary = "Casts that are left to their stores.",
  attrs = { { "T", type = { "f32", "f64" } } },
  inputs = { { "x", "T" } },
  outputs = operands(AS_INTEGERS, last_word),
  effects = {},
  kernel = cast_to_each(AS_INTEGERS),
}

op "StoredAsFp8" {
  summary = "The same for fp8.",
  attrs = { { "T", type = { "f32", "f64" } } },
  inputs = { { "x", "T" } },
  outputs = operands(AS_FP8, last_word),
  effects = {},
  kernel = cast_to_each(AS_FP8),
}

local FROM = { "from_f8e4m3", "from_f8e5m2", "from_i8", "from_u8", "from_i16", "from_u16", "from_i32" }
local WIDENED = { "a", "b", "c", "d", "e", "f", "g" }

op "Widened" {
  summary = "The loads that have vector code of their own.",
  attrs = { { "T", type = { "f32" } } },
  inputs = operands({ "x", table.unpack(FROM) }, function(name) return name ~= "x" and last_word(name) end),
  outputs = operands(WIDENED),
  effects = {},
  kernel = map(function(v)
    local results = {}
    for index, name in ipairs(FROM) do results[WIDENED[index]] = v[name] end
    return results
  end),
}

op "CastOrConstant" {
  summary = "Stores casts that it also uses, and constants, in types that need a cast.",
  attrs = { { "T", type = { "f8e4m3", "f64", "i16" } } },
  inputs = { { "x", "T", min_rank = 1 }, { "scale", "T", shape = channels_of "x" } },
  outputs = { { "code", "i8", shape = same_as "x" }, { "rest", "T", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v)
    local code = cast("i8", floor(v.x * v.scale))
    return { code = where(lt(v.x, 0), cast("i8", -300), code), rest = cast(v.T, v.x - code) }
  end),
}
