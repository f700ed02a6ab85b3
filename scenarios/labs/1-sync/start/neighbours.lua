-- `input` is this processor's number. Return the sum of the two neighbours' numbers.
local left, right = (pid - 1) % nprocs, (pid + 1) % nprocs

send(left, input)
send(right, input)

local sum = 0
for _, message in ipairs(messages()) do
  sum = sum + message.data
end

sync()
return sum
