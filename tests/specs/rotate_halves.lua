-- Rotary embedding: callers pass the two halves of each row as views.
op "RotateHalves" {
  summary = "Rotates each pair (left, right) by its channel's angle.",
  attrs = { { "T", type = types.float } },
  inputs = {
    { "left", "T", min_rank = 2 },
    { "right", "T", shape = same_as "left" },
    { "cos", "T", shape = channels_of "left" },
    { "sin", "T", shape = channels_of "left" },
  },
  outputs = {
    { "new_left", "T", shape = same_as "left" },
    { "new_right", "T", shape = same_as "left" },
  },
  effects = {},
  kernel = map(function(v)
    return {
      new_left = v.left * v.cos - v.right * v.sin,
      new_right = v.right * v.cos + v.left * v.sin,
    }
  end),
}
