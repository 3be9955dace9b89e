---@meta
-- The spec vocabulary, for the Lua language server. docs/specs.md says what the words mean.
-- luacheck: ignore

---@alias opforge.Dtype "f16"|"bf16"|"f32"|"f64"|"i8"|"i16"|"i32"|"i64"|"u8"|"u16"|"u32"|"u64"|"c64"|"c128"|"bool"|"f8e4m3"|"f8e5m2"

---@class (exact) opforge.Attribute
---@field [1] string The name
---@field type? opforge.Dtype[] The types that it may stand for
---@field enum? string[] Its values; the kernel is traced once for each
---@field scalar? "int"|"float"|"string"
---@field list? "int"
---@field default? number|string|integer[] Without one, the attribute is required
---@field min? number
---@field max? number

---@class (exact) opforge.Operand
---@field [1] string The name
---@field [2] opforge.Dtype|"any"|string A type, or a type attribute
---@field shape? opforge.ShapeRule
---@field broadcast? boolean Axes before the row may be 1 or missing
---@field rank? integer With 0 and no shape rule, one value for all
---@field min_rank? integer
---@field host? boolean It is in CPU memory, whatever device runs the op
---@field optional? boolean
---@field variadic? boolean

---@class (exact) opforge.Layout
---@field attr string An enum whose values are among NHWC and NCHW
---@field inputs? string[] Those that may be transposed when the layout changes
---@field outputs? string[]
---@field on_gpu? "NHWC"|"NCHW"

---The names of the attributes that describe a group.
---@class (exact) opforge.Group
---@field size? string
---@field key? string
---@field instance? string
---@field timeout? string
---@field hint? string
---@field order? string An enum of Ranks and Pairs

---@class opforge.ShapeRule
---@field rule string

---@class opforge.Effect
---@field access string

---@class opforge.Kernel
---@field pattern string
---@field [string] any Its functions, for other specs to reuse

---@class (exact) opforge.Op
---@field summary string One sentence
---@field description? string
---@field attrs? opforge.Attribute[]
---@field inputs opforge.Operand[]
---@field outputs opforge.Operand[]
---@field layout? opforge.Layout
---@field effects opforge.Effect[] Empty for a pure op
---@field devices? ("cpu"|"cuda")[]
---@field replaces? string[] The chain of ops that this one fuses
---@field gradient? string[] The inputs whose gradients the op <Name>Backward gives
---@field kernel opforge.Kernel

---The result of a comparison. Only `where` can look at it; Lua's `if` cannot.
---@class opforge.Condition
---@field private is_condition true

---Inputs and scalars, which behave as numbers, and enums and types, which are strings.
---@alias opforge.Values table<string, any>

---@class (exact) opforge.Reduce
---@field init number The identity of merge
---@field term? fun(v: opforge.Values): number
---@field merge fun(a: number, b: number, v: opforge.Values): number
---@field finish? fun(sum: number, v: opforge.Values): any

---@class (exact) opforge.AllReduce
---@field merge fun(a: number, b: number, v: opforge.Values): number
---@field finish? fun(x: number, v: opforge.Values): any
---@field group? opforge.Group

---@type table<"float"|"signed_integer"|"unsigned_integer"|"integer"|"real"|"complex"|"number"|"all", opforge.Dtype[]>
types = {}

---Declares an op: `op "BiasAdd" { ... }`.
---@param name string CamelCase
---@return fun(spec: opforge.Op): opforge.Op
function op(name) end

---@type fun(input: string): opforge.ShapeRule
same_as = nil
---Rank 1, with one value for each channel of the input.
---@type fun(input: string): opforge.ShapeRule
channels_of = nil
---The shape of the input without its last axis.
---@type fun(input: string): opforge.ShapeRule
rows_of = nil
---@type fun(input: string, options: { by: string }): opforge.ShapeRule
permuted = nil
---The sizes in a list attribute or a host input.
---@type fun(sizes: string): opforge.ShapeRule
value_of = nil
---The shape of the input, with axis 0 multiplied by the group's size.
---@type fun(input: string): opforge.ShapeRule
gathered = nil
---The shape of the input, with axis 0 divided by the group's size.
---@type fun(input: string): opforge.ShapeRule
scattered = nil

---@type fun(resource: string, options?: { per_device: boolean }): opforge.Effect
reads = nil
---@type fun(resource: string, options?: { per_device: boolean }): opforge.Effect
writes = nil

---Computes each element. With several outputs, return a table by name.
---@type fun(element: fun(v: opforge.Values): any): opforge.Kernel
map = nil
---As map, but the function may reduce along the last axis and use the result.
---@type fun(element: fun(v: opforge.Values): any): opforge.Kernel
rows = nil
---Folds the elements of each channel, or all of them into an output of rank 0.
---@type fun(stages: opforge.Reduce): opforge.Kernel
reduce = nil
---Merges the first input across the ranks of a group. finish may use the row words.
---@type fun(stages: opforge.AllReduce): opforge.Kernel
all_reduce = nil
---Leaves the body to your functions stem_cpu and stem_cuda.
---@type fun(stem: string, options?: { in_place?: boolean, group?: opforge.Group }): opforge.Kernel
native = nil

---@alias opforge.Unary fun(a: number): number
---@alias opforge.Binary fun(a: number, b: number): number
---@alias opforge.Comparison fun(a: number, b: number): opforge.Condition

abs = nil ---@type opforge.Unary
sqrt = nil ---@type opforge.Unary
exp = nil ---@type opforge.Unary
tanh = nil ---@type opforge.Unary
log = nil ---@type opforge.Unary
log1p = nil ---@type opforge.Unary
expm1 = nil ---@type opforge.Unary
erf = nil ---@type opforge.Unary
sigmoid = nil ---@type opforge.Unary
round = nil ---@type opforge.Unary
floor = nil ---@type opforge.Unary
ceil = nil ---@type opforge.Unary
stop_gradient = nil ---@type opforge.Unary
row_sum = nil ---@type opforge.Unary
row_mean = nil ---@type opforge.Unary
row_max = nil ---@type opforge.Unary
row_min = nil ---@type opforge.Unary
min = nil ---@type opforge.Binary
max = nil ---@type opforge.Binary
lt = nil ---@type opforge.Comparison
le = nil ---@type opforge.Comparison
gt = nil ---@type opforge.Comparison
ge = nil ---@type opforge.Comparison
eq = nil ---@type opforge.Comparison

---a * b + c, rounded once.
---@type fun(a: number, b: number, c: number): number
fma = nil
---@type fun(condition: opforge.Condition, a: number, b: number): number
where = nil
---x as that type would hold it. To an integer or an fp8, it saturates.
---@type fun(type: opforge.Dtype, x: number): number
cast = nil
---The position in the row, from 0.
---@type fun(): number
column = nil
---The length of the row.
---@type fun(): number
column_count = nil
