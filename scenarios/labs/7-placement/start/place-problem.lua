-- Checks the results of place.lua. There is nothing to change here.
function verify(results)
  local files, met = parameters.files, {}
  for file = 1, files do met[file] = {} end
  for node = 0, nprocs - 1 do
    local who, stored = "node " .. node, results[node]
    if type(stored) ~= "table" then return who .. " returns no list" end
    if #stored > files // 2 then
      return who .. " stores " .. #stored .. " of the " .. files .. " files, which is over half"
    end
    for _, a in ipairs(stored) do
      if not met[a] then return who .. " stores " .. tostring(a) .. ", which is no file" end
      for _, b in ipairs(stored) do met[a][b] = true end
    end
  end
  for a = 1, files do
    for b = a + 1, files do
      if not met[a][b] then return "files " .. a .. " and " .. b .. " meet on no node" end
    end
  end
end
