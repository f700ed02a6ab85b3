-- Makes the input of inner.lua and checks its results. There is nothing to change here.
function input(pid)
  local x, y = {}, {}
  for i = 1, parameters.n * (pid + 1) // nprocs - parameters.n * pid // nprocs do
    x[i], y[i] = math.random(1, 1000), math.random(1, 1000)
  end
  return { x = x, y = y }
end

function verify(results)
  local product, parts = 0, {}
  for pid = 0, nprocs - 1 do
    local block = input(pid)
    parts[pid] = 0
    for i = 1, #block.x do parts[pid] = parts[pid] + block.x[i] * block.y[i] end
    product = product + parts[pid]
  end
  for pid = 0, nprocs - 1 do
    local who, result = "processor " .. pid, results[pid]
    if result == product then
      -- Right.
    elseif result == parts[pid] then
      return who .. " returns only its own part of the product"
    elseif result == product + parts[pid] then
      return who .. " counts its own part twice"
    elseif result == product - parts[pid] and result ~= 0 then
      return who .. " leaves out its own part"
    else
      return who .. " returns " .. tostring(result) .. ", but the product is " .. product
    end
  end
end
