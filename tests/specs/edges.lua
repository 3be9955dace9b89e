-- Variants whose names or formulas could be spelled alike, and integers at the ends of their types.
local STEPS = {
  Relu = function(x) return max(x, 0) end,
  Relu_Neg = function(x) return -max(x, 0) end,
  Neg_Abs = function(x) return -abs(x) end,
  Abs = abs,
}

op "JoinedValues" {
  summary = "Two pairs of its enums' values give one word when they are joined.",
  attrs = { { "pre", enum = { "Relu", "Relu_Neg" } }, { "post", enum = { "Neg_Abs", "Abs" } } },
  inputs = { { "x", "f32" } },
  outputs = { { "y", "f32", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v) return STEPS[v.post](STEPS[v.pre](v.x)) end),
}

op "BorrowedWords" {
  summary = "Its inputs and enum values are words of formulas and of kernels' names.",
  attrs = { { "mode", enum = { "Outputs", "Kernel" } } },
  inputs = { { "t1", "f32" }, { "inf", "f32", shape = same_as "t1" } },
  outputs = { { "y", "f32", shape = same_as "t1" }, { "z", "f32", shape = same_as "t1" } },
  effects = {},
  kernel = map(function(v)
    local sum = v.t1 + v.inf
    if v.mode == "Outputs" then return { y = sum * sum + sum, z = min(sum, math.huge) } end
    return { y = sum * sum + v.t1, z = min(sum, v.inf) }
  end),
}

op "RangeEnds" {
  summary = "Constants at both ends of each type's range.",
  attrs = { { "T", type = types.integer } },
  inputs = { { "x", "T" } },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v)
    local bits, is_signed = tonumber(v.T:sub(2)), v.T:find("i")
    local highest = is_signed and (1 << bits - 1) - 1 or bits == 64 and 0xFFFFFFFFFFFFFFFF or (1 << bits) - 1
    local lowest = is_signed and -highest - 1 or 0
    local odd = bits == 64 and 0x9E3779B97F4A7C15 or highest - 2
    return where(lt(v.x, odd), v.x * odd + highest, v.x / odd - lowest)
  end),
}
