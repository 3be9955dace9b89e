-- Spelling things in C. Text from a spec passes through here, so that it stays text.
local list = require "lib.list"

local c = {}

-- OPF_LIBRARY_ABI as these templates know it. A literal, so that stale output is noticed.
c.LIBRARY_ABI = 2

local COLUMNS = 100

local STORED = {
  f16 = "uint16_t", bf16 = "uint16_t", f32 = "float", f64 = "double",
  c64 = "opf_c64", c128 = "opf_c128", bool = "uint8_t", f8e4m3 = "uint8_t", f8e5m2 = "uint8_t",
}

-- The C type of one element in memory.
function c.stored(dtype)
  return STORED[dtype] or ("%s%d_t"):format(dtypes[dtype].kind, dtypes[dtype].bytes * 8)
end

function c.dtype(dtype)
  return "OPF_" .. dtype:upper()
end

function c.string(text)
  local escaped = text:gsub('[\\"]', "\\%0"):gsub("%?%f[^?]", "\0"):gsub("%?", "?\\"):gsub("%z", "?")
  escaped = escaped:gsub("[%c\128-\255]", function(byte) return ("\\%03o"):format(byte:byte()) end)
  return '"' .. escaped .. '"'
end

-- One line that cannot end a comment, start one, form a trigraph or reorder what a reader sees.
function c.comment_text(text)
  text = text:gsub("[%c%s]+", " "):gsub("\226\128[\142\143\170-\174]", ""):gsub("\226\129[\166-\169]", "")
  text = text:gsub("%*/", "* /"):gsub("/%*", "/ *"):gsub("%?%f[^?]", "\0"):gsub("%?", "? "):gsub("%z", "?")
  return (text:gsub("^ ", ""):gsub(" $", ""))
end

-- Fills words into lines of at most width characters, the first of which starts with first.
function c.fill(words, width, first, rest)
  local lines, line, is_empty = {}, first, true
  for _, word in ipairs(words) do
    if not is_empty and #line + 1 + #word > width then
      lines[#lines + 1] = line
      line, is_empty = rest, true
    end
    line, is_empty = line .. (is_empty and "" or " ") .. word, false
  end
  lines[#lines + 1] = line
  return table.concat(lines, "\n")
end

local function words_of(text)
  local words = {}
  for word in text:gmatch("[^ ]+") do words[#words + 1] = word end
  return words
end

-- A comment with each paragraph starting on a line of its own.
function c.comment(paragraphs)
  local filled = list.map(paragraphs, function(text, index)
    return c.fill(words_of(c.comment_text(text)), COLUMNS - 3, index == 1 and "/* " or " * ", " * ")
  end)
  return table.concat(filled, "\n") .. " */"
end

-- A long string as adjacent literals, for a line that is indented by indent.
function c.long_string(indent, head, text, tail)
  local pieces = {}
  for piece in text:gmatch("[^ ]* ?") do
    local last = pieces[#pieces]
    if last and #last + #piece <= COLUMNS - indent - #head - 4 then
      pieces[#pieces] = last .. piece
    else
      pieces[#pieces + 1] = piece
    end
  end
  return head .. table.concat(list.map(pieces, c.string), "\n" .. (" "):rep(#head)) .. tail
end

-- head, the items with commas, and tail, wrapped for a line that is indented by indent.
function c.wrap(indent, head, items, tail)
  if #items == 0 then return head .. tail end
  local longest = 0
  local words = list.map(items, function(item, index)
    local word = item .. (index < #items and "," or tail)
    longest = math.max(longest, #word)
    return word
  end)
  if indent + #head + longest <= COLUMNS then
    return c.fill(words, COLUMNS - indent, head, (" "):rep(#head))
  end
  return head .. "\n" .. c.fill(words, COLUMNS - indent, "    ", "    ")
end

function c.banner(source)
  local from = source and c.comment_text(source) or "the specs"
  return ("/* Generated from %s by %s. Edit those, then run `ninja`. */"):format(from, template)
end

-- The shortest decimal that reads back as the same double.
function c.decimal(value)
  if math.type(value) == "integer" then return ("%d"):format(value) end
  if value ~= value then return "nan" end
  if math.abs(value) == math.huge then return value > 0 and "inf" or "-inf" end
  for digits = 15, 17 do
    local text = ("%." .. digits .. "g"):format(value)
    if tonumber(text) + 0.0 == value then return text:find("[.e]") and text or text .. ".0" end
  end
  error("no decimal form for " .. value)
end

local NOT_FINITE = { nan = '__builtin_nan("")', inf = "__builtin_inf()", ["-inf"] = "-__builtin_inf()" }

function c.double(value)
  local text = c.decimal(value * 1.0)
  return NOT_FINITE[text] or text
end

function c.int64(value)
  return value == math.mininteger and "INT64_MIN" or ("%d"):format(value)
end

-- The u64 whose bits a Lua integer holds, as C, Python and Lua write it.
function c.uint64(bits)
  return (bits < 0 and "0x%X" or "%d"):format(bits)
end

-- A spec's constant in a compute type. Floats are doubles first, and C rounds them once.
function c.constant(value, dtype)
  local kind, bits = dtypes[dtype].kind, dtypes[dtype].bytes * 8
  if kind == "float" or kind == "complex" then
    local text = c.double(value)
    local is_exact = text:find("^%-?%d%d?%d?%d?%.0$")
    return (is_exact or dtype == "f64" or dtype == "c128") and text or "(float)" .. text
  end
  if value == math.huge then return ("%s%d_MAX"):format(kind:upper(), bits) end
  if value == -math.huge then return kind == "int" and ("INT%d_MIN"):format(bits) or "0" end
  return kind == "uint" and c.uint64(value) or c.int64(value)
end

-- Macros start with a capital, but for these families of POSIX and CUDA.
local MACRO_PATTERNS = {
  "^%u.", "^cuda%u", "^s[ai]_", "^sigev_", "^st_[acm]time$", "^s6_addr", "^h_addr$", "^h_errno$", "^d_fileno$",
  "^sched_priority$",
}

local function matches_any(name, patterns)
  return #list.filter(patterns, function(pattern) return name:find(pattern) end) > 0
end

function c.may_be_macro(name)
  return matches_any(name, MACRO_PATTERNS)
end

-- Returns a function that gives the C name of an operand or attribute: its own, unless the code
-- around it may need that name. Spec names never end in an underscore, so adding one is safe.
function c.namer(op, taken, patterns)
  local is_taken = {}
  for word in taken:gmatch("%S+") do is_taken[word] = true end
  local function name_of(item)
    local clashes = is_taken[item.name] or item.name:find("^" .. op.c_name .. "_")
      or c.may_be_macro(item.name) or matches_any(item.name, patterns or {})
    return clashes and item.name .. "_" or item.name
  end
  local known = {}
  return function(item)
    known[item.name] = known[item.name] or name_of(item)
    return known[item.name]
  end
end

return c
