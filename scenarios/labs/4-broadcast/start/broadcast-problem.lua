-- Makes the input of broadcast.lua and checks its results. There is nothing to change here.
function input(pid)
  if pid > 0 then return nil end
  local list = {}
  for i = 1, parameters.n do list[i] = math.random(1, 1000000) end
  return list
end

function verify(results)
  local list = input(0)
  for pid = 0, nprocs - 1 do
    local who, result = "processor " .. pid, results[pid]
    if type(result) ~= "table" then return who .. " returns no list" end
    if type(result[1]) == "table" then return who .. " returns a list of pieces, not of numbers" end
    if #result ~= #list then return who .. " returns " .. #result .. " numbers, not " .. #list end
    for i = 1, #list do
      if result[i] ~= list[i] then
        return who .. " has the wrong number at index " .. i .. ": are the pieces in order?"
      end
    end
  end
end
