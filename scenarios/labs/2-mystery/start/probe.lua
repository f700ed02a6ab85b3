-- Run this with: superstep lab measure --set supersteps=10 --set words=0
local supersteps = parameters.supersteps or 10
local words = parameters.words or 0

local list = {}
for i = 1, words do list[i] = i end

for step = 1, supersteps do
  -- Task 2: send `list` to the next processor here.
  sync()
end
