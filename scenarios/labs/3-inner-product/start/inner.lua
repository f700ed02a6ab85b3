-- input.x and input.y are this processor's blocks: two lists of equal length, which may be 0.
-- Every processor must return the inner product of the whole vectors.
local x, y = input.x, input.y
local product = 0

-- Your program goes here.

return product
