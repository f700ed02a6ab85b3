-- All ${p} processors run this script.
superstep("post")
local list = {}
for i = 1, ${length} do list[i] = pid end

for copy = 1, ${copies} do
  send(0, list)
end
if pid == 0 then
  for to = 1, nprocs - 1 do send(to, list) end
end

if pid == 0 then print("line A:", #messages()) end
sync()
if pid == 0 then print("line B:", #messages()) end
sync()
if pid == 0 then print("line C:", #messages()) end
