-- On processor 0, `input` is a list of numbers; elsewhere it is nil.
-- Every processor must return that list.

-- Piece i of `list`, for i from 0 to nprocs - 1. A piece of a short list may be empty.
local function piece(list, i)
  return table.move(list, #list * i // nprocs + 1, #list * (i + 1) // nprocs, 1, {})
end

if pid == 0 then
  for to = 0, nprocs - 1 do send(to, input) end
end
sync()

return messages()[1].data
