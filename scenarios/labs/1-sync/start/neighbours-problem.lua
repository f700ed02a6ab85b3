-- Makes the input of neighbours.lua and checks its results. There is nothing to change here.
function input(pid)
  return math.random(1, 1000000)
end

function verify(results)
  for pid = 0, nprocs - 1 do
    local sum = input((pid - 1) % nprocs) + input((pid + 1) % nprocs)
    if results[pid] == 0 then
      return "processor " .. pid .. " returns 0, as if it had found no messages when it looked"
    elseif results[pid] ~= sum then
      return "processor " .. pid .. " returns " .. tostring(results[pid]) .. ", not " .. sum
    end
  end
end
