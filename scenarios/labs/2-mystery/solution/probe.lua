-- With --set singly=true, each word is a message of its own.
local list = {}
for i = 1, parameters.words or 0 do list[i] = i end

for step = 1, parameters.supersteps or 10 do
  if parameters.singly then
    for _, word in ipairs(list) do send((pid + 1) % nprocs, word) end
  elseif #list > 0 then
    send((pid + 1) % nprocs, list)
  end
  sync()
end
