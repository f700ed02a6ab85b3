-- Makes the input of deal.lua and checks its results. There is nothing to change here.
function input(pid)
  local list = {}
  for i = 1, 1000 do list[i] = math.random(1, 1000000) end
  return list
end

function verify(results)
  local sums = {}
  for pid = 0, nprocs - 1 do sums[pid] = 0 end
  for pid = 0, nprocs - 1 do
    for _, x in ipairs(input(pid)) do sums[x % nprocs] = sums[x % nprocs] + x end
  end
  for pid = 0, nprocs - 1 do
    if results[pid] ~= sums[pid] then
      return "processor " .. pid .. " returns " .. tostring(results[pid]) .. ", not " .. sums[pid]
    end
  end
end
