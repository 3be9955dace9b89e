op "RandomUniform" {
  summary = "Gives uniform random numbers in [0, 1): TensorFlow's Philox stream, bit for bit.",
  description = "Any seeds, zeros too, give the same numbers every time. The stream starts at "
    .. "first_block. An opf_eager, or a node of a prepared function, moves on by 256 blocks for "
    .. "each element that it has made; a typed call keeps no such count. A captured CUDA graph "
    .. "gives the same numbers at every launch.",
  attrs = {
    { "T", type = { "i32", "i64" } },
    { "dtype", type = types.float, default = "f32" },
    { "seed", scalar = "int", default = 0 },
    { "seed2", scalar = "int", default = 0 },
    { "first_block", scalar = "int", min = 0, default = 0 },
  },
  inputs = { { "shape", "T", rank = 1, host = true } },
  outputs = { { "output", "dtype", shape = value_of "shape" } },
  effects = { writes "RandomGenerator" },
  kernel = native "opf_random_uniform",
}
