-- Making and calling closures that share a variable.
local function counter(step)
  local count = 0
  return function() count = count + step; return count end
end
local sum = 0
for i = 0, 999999 do
  local next = counter(i % 10)
  for call = 0, 9 do sum = sum + next() end
end
print(sum)
