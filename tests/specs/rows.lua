-- Kernels on rows that reach what the shipped ones do not.
local function like(name, type) return { name, type or "T", shape = same_as "x" } end
local function per_row(name, type) return { name, type or "T", shape = rows_of "x" } end
local function per_column(name) return { name, "T", shape = channels_of "x" } end

local function on_rows(name, summary, attrs, inputs, outputs, fn)
  op(name) { summary = summary, attrs = attrs, inputs = inputs, outputs = outputs, effects = {}, kernel = rows(fn) }
end

local function of(...) return { { "T", type = { ... } } } end
local x = { "x", "T" }

on_rows("RowMoments", "Bare sums, in which every bit of the order shows.", of("f16", "bf16", "f32"),
  { x }, { per_row("total", "f32"), per_row("moment", "f32") },
  function(v) return { total = row_sum(v.x), moment = row_sum(v.x * column()) } end)

on_rows("RowRange", "Three kinds of reduction in one phase.", of("f64", "i8", "u16", "i64"),
  { x }, { like "above_least", per_row "total", per_row "most" },
  function(v) return { above_least = v.x - row_min(v.x), total = row_sum(v.x), most = row_max(v.x) } end)

on_rows("CountInIntegers", "Columns and means in an integer type.", of("i8", "u32"),
  { x, per_row "start" }, { like "y" },
  function(v) return where(lt(column(), v.start), row_mean(v.x), v.x + column_count() - column()) end)

on_rows("ComplexRows", "Complex operands of every role.", of("c64", "c128"),
  { x, per_column "weight", per_row "turn", { "shift", "T", rank = 0 } }, { like "y", per_row "total" },
  function(v)
    local total = row_sum(v.x * v.weight) * v.turn
    return { y = v.x * total + v.shift, total = total }
  end)

on_rows("KeptAndNested", "Three loops of reductions, with values kept for later ones.", of("bf16", "f64"),
  { x }, { like "y", like "z" },
  function(v)
    local root, power = sqrt(abs(v.x)), exp(v.x)
    local share = root / (1 + row_sum(power))
    local spread = row_max(root * row_sum(share))
    return { y = share * spread + power, z = root - row_min(share) }
  end)

on_rows("RowConditions", "Conditions of every role, read, derived and written.", of("bf16", "f64", "i16"),
  { x, like("counts", "bool"), per_row("flips", "bool"), { "clips", "bool", rank = 0 } },
  { like "y", like("is_top", "bool"), per_row("is_positive", "bool") },
  function(v)
    local total = row_sum(where(v.counts, where(v.flips, -v.x, v.x), 0))
    return {
      y = where(gt(total, 0), v.x, where(v.clips, 0, total)),
      is_top = eq(v.x, row_max(v.x)),
      is_positive = gt(total, 0),
    }
  end)

on_rows("ScaleRows", "No reduction, and a per-row output that may lie on a per-row input.", of("bf16"),
  { x, { "scale", "T", shape = rows_of "x", broadcast = true }, per_row "count" }, { like "y", per_row "new_count" },
  function(v) return { y = v.x * (v.scale / v.count), new_count = v.count + column_count() } end)

on_rows("UnvaryingTerms", "Reductions of a constant, of a per-column input and of a per-row input.", of("f32"),
  { x, per_column "weight", per_row "level" }, { per_row "tenths", per_row "weights", per_row "levels" },
  function(v)
    return { tenths = row_sum(0.1), weights = row_sum(v.weight), levels = row_sum(v.level) + row_max(v.level) }
  end)

on_rows("PhasesByMode", "Its variants have one, two and three loops.",
  { { "mode", enum = { "Copy", "Centre", "Soften" } } },
  { { "x", "f32" } }, { like("y", "f32") },
  function(v)
    if v.mode == "Copy" then return v.x end
    if v.mode == "Centre" then return v.x - row_mean(v.x) end
    local bounded = tanh(v.x - row_min(v.x))
    return bounded / row_sum(bounded)
  end)

local function after_ranks(name, summary, types, inputs, outputs, finish)
  op(name) {
    summary = summary, attrs = { { "T", type = types }, { "group_size", scalar = "int" } },
    inputs = inputs, outputs = outputs, effects = { writes "CollectiveReduceOrdering" },
    kernel = all_reduce { merge = function(a, b) return a * 2 - b end, finish = finish },
  }
end

after_ranks("CentreMerged", "Row words on a merged value that is wider than the parts.", { "bf16" },
  { x, { "gain", "T", shape = rows_of "x", broadcast = true } }, { per_row("most", "f32"), like "y" },
  function(merged, v) return { most = row_max(merged), y = (merged - row_mean(merged)) * v.gain } end)

after_ranks("TwoOfOneMerge", "Several outputs and no row word.", { "i16" },
  { x }, { like "low", like("wide", "i32") },
  function(merged, v) return { low = merged, wide = merged + v.group_size } end)
