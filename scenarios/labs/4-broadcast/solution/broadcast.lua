local function piece(list, i)
  return table.move(list, #list * i // nprocs + 1, #list * (i + 1) // nprocs, 1, {})
end

if pid == 0 then
  for to = 0, nprocs - 1 do send(to, piece(input, to)) end
end
sync()

local mine = messages()[1].data
for to = 1, nprocs - 1 do send(to, mine) end
sync()

if pid == 0 then return input end
local list = {}
for _, message in ipairs(messages()) do
  for _, x in ipairs(message.data) do table.insert(list, x) end
end
return list
