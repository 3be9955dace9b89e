std = "lua54"
max_line_length = 120

local vocabulary = {
  read_globals = {
    "op", "types", "same_as", "channels_of", "reads", "writes", "map", "reduce", "all_reduce",
    "native", "permuted", "value_of", "gathered", "scattered",
    "min", "max", "abs", "sqrt", "exp", "tanh", "fma", "lt", "le", "gt", "ge", "eq", "where",
    "rows", "rows_of", "row_sum", "row_mean", "row_max", "row_min", "column", "column_count",
    "log", "log1p", "expm1", "erf", "round", "floor", "ceil", "cast", "stop_gradient", "sigmoid",
  },
}
files["specs"] = vocabulary
files["tests"] = vocabulary
files["docs"] = vocabulary
files["templates"] = { read_globals = { "ops", "library", "dtypes", "template", "file", "include" } }
