-- Estimates pi by the midpoint rule. Every processor runs this file from the top.
local n = parameters.n or 200000

superstep("integrate")
local sum = 0
for i = pid, n - 1, nprocs do
  local x = (i + 0.5) / n
  sum = sum + 4 / (1 + x * x)
end
send(0, sum / n)
sync()

superstep("add")
if pid == 0 then
  local pi = 0
  for _, message in ipairs(messages()) do
    pi = pi + message.data
  end
  print("pi is about", pi)
  return pi
end
