-- `input` is this processor's number. Return the sum of the numbers of processors 0 to pid.
local total = input

-- The total is handed on, one processor at a time.
for turn = 0, nprocs - 2 do
  if pid == turn then send(pid + 1, total) end
  sync()
  if pid == turn + 1 then total = total + messages()[1].data end
end

return total
