-- Arithmetic and branches in nested loops.
local total = 0
for i = 0, 4999 do
  local j = 0
  while j < 5000 do
    if (i + j) % 3 == 0 then total = total + i * j % 1000 else total = total - 1 end
    j = j + 1
  end
end
print(total)
