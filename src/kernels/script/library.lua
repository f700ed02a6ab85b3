-- Replaces the parts of Lua's library that differ from run to run, or whose work would not count.

local sorted_keys = ...
local error, getmetatable, rawget, type = error, getmetatable, rawget, type
local plain_setmetatable, plain_tostring, plain_randomseed = setmetatable, tostring, math.randomseed
local plain_format, pack, unpack = string.format, table.pack, table.unpack
local private = { yield = coroutine.yield, randomseed = plain_randomseed }

-- `pcall` would catch the error that stops an endless loop, and a yield would pass for a sync.
pcall, xpcall, coroutine, load, loadfile, dofile, collectgarbage, warn, string.dump = nil

local function expect_table(value, name)
  if type(value) ~= "table" then error(name .. " needs a table, not " .. type(value)) end
end

function pairs(t)
  expect_table(t, "pairs")
  local keys, i = sorted_keys(t), 0
  return function()
    repeat i = i + 1 until keys[i] == nil or t[keys[i]] ~= nil
    if keys[i] ~= nil then return keys[i], t[keys[i]] end
  end
end

function next(t, after)
  expect_table(t, "next")
  local keys, i = sorted_keys(t), 1
  if after ~= nil then
    while keys[i] ~= after do
      if keys[i] == nil then error("next cannot go on from a removed key; use pairs") end
      i = i + 1
    end
    i = i + 1
  end
  if keys[i] == nil then return nil end
  return keys[i], t[keys[i]]
end

-- A merge sort. Lua's own is in C, where nothing is counted, and picks its pivots by the clock.
function table.sort(list, before)
  expect_table(list, "table.sort")
  local n, from, to, width = #list, list, {}, 1
  while width < n do
    for left = 1, n, 2 * width do
      local middle, stop = left + width, left + 2 * width
      if middle > n then middle = n + 1 end
      if stop > n then stop = n + 1 end
      local i, j = left, middle
      for k = left, stop - 1 do
        local a, b = from[i], from[j]
        if j < stop and (i == middle or before and before(b, a) or not before and b < a) then
          to[k], j = b, j + 1
        else
          to[k], i = a, i + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  if from ~= list then
    for k = 1, n do list[k] = from[k] end
  end
end

function table.move(from, first, last, at, to)
  to = to or from
  local start, stop, step = 0, last - first, 1
  if at > first and to == from then start, stop, step = stop, start, -1 end
  for i = start, stop, step do to[at + i] = from[first + i] end
  return to
end

-- No limit reaches into a finalizer, and weak tables empty at no fixed time.
function setmetatable(t, meta)
  if type(meta) == "table" and (rawget(meta, "__gc") ~= nil or rawget(meta, "__mode") ~= nil) then
    error("scripts cannot use __gc or __mode")
  end
  return plain_setmetatable(t, meta)
end

function tostring(value)
  local kind, meta = type(value), getmetatable(value)
  if kind == "function" or kind == "table" and not (meta and meta.__tostring) then return kind end
  return plain_tostring(value)
end

-- %p, and %s of a table, would print an address.
function string.format(form, ...)
  if form:gsub("%%%%", ""):find("%%[-%d]*p") then error("scripts cannot use %p") end
  local values = pack(...)
  for i = 1, values.n do
    local kind = type(values[i])
    if kind == "table" or kind == "function" then values[i] = tostring(values[i]) end
  end
  return plain_format(form, unpack(values, 1, values.n))
end

function math.randomseed(seed, stream)
  plain_randomseed(seed or 0, stream or 0)
end

function private.sync(note_line)
  return function()
    note_line()
    private.yield()
  end
end

return private
