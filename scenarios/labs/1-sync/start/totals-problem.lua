-- Makes the input of totals.lua and checks its results. There is nothing to change here.
function input(pid)
  return math.random(1, 1000000)
end

function verify(results)
  local total = 0
  for pid = 0, nprocs - 1 do
    total = total + input(pid)
    if results[pid] == total - input(pid) then
      return "processor " .. pid .. " leaves its own number out of its total"
    elseif results[pid] ~= total then
      return "processor " .. pid .. " returns " .. tostring(results[pid]) .. ", not " .. total
    end
  end
end
