-- Lists, always in order.
local list = {}

-- The results of fn(item, index) that are neither nil nor false.
function list.map(items, fn)
  local results = {}
  for index, item in ipairs(items) do
    results[#results + 1] = fn(item, index) or nil
  end
  return results
end

function list.filter(items, keep)
  return list.map(items, function(item) return keep(item) and item end)
end

function list.join(...)
  local all = {}
  for _, items in ipairs({ ... }) do
    table.move(items, 1, #items, #all + 1, all)
  end
  return all
end

function list.index_of(items, wanted)
  for index, item in ipairs(items) do
    if item == wanted then return index end
  end
  return nil
end

function list.names(items)
  return list.map(items, function(item) return item.name end)
end

-- A shallow copy of a record, with some fields changed.
function list.copy_with(record, changes)
  local copy = {}
  for _, fields in ipairs({ record, changes }) do
    for name, field in pairs(fields) do copy[name] = field end
  end
  return copy
end

-- Returns a function that is true the first time that it sees each key.
function list.first_time()
  local seen = {}
  return function(key)
    local first = not seen[key]
    seen[key] = true
    return first
  end
end

-- Returns a function of a key and a name, which gives the name that first came with that key.
function list.first_named()
  local names = {}
  return function(key, name)
    names[key] = names[key] or name
    return names[key]
  end
end

return list
