-- `input` is a list of numbers. The number x belongs to processor x % nprocs.
-- Return the sum of all the numbers, from anywhere, that belong to this processor.
for _, x in ipairs(input) do
  send(x % nprocs, x)
end
sync()

local sum = 0
for _, message in ipairs(messages()) do
  sum = sum + message.data
end
return sum
