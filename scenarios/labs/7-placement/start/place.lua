-- There are 6 nodes. The files are numbered from 1, and their number is a multiple of 4.
-- Return the list of the files that node `pid` stores. No messages are needed.
-- In Lua, a // b divides and rounds down, and {{1, 2}, {3, 4}} is a list of lists.
local files = parameters.files

local stored = {}
for file = 1, files do
  table.insert(stored, file)
end
return stored
