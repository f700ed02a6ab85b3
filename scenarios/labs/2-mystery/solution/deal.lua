local lists = {}
for to = 0, nprocs - 1 do lists[to] = {} end
for _, x in ipairs(input) do table.insert(lists[x % nprocs], x) end
for to = 0, nprocs - 1 do send(to, lists[to]) end
sync()

local sum = 0
for _, message in ipairs(messages()) do
  for _, x in ipairs(message.data) do sum = sum + x end
end
return sum
