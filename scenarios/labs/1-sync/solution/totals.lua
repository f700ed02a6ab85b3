for to = pid + 1, nprocs - 1 do send(to, input) end
sync()

local total = input
for _, message in ipairs(messages()) do
  total = total + message.data
end
return total
