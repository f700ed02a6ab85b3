local part = 0
for i = 1, #input.x do part = part + input.x[i] * input.y[i] end
for to = 0, nprocs - 1 do send(to, part) end
sync()

local product = 0
for _, message in ipairs(messages()) do product = product + message.data end
return product
