local choices = { { 0, 1 }, { 0, 2 }, { 0, 3 }, { 1, 2 }, { 1, 3 }, { 2, 3 } }
local mine, stored = choices[pid + 1], {}
for file = 1, parameters.files do
  if file % 4 == mine[1] or file % 4 == mine[2] then table.insert(stored, file) end
end
return stored
