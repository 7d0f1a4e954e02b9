-- A sieve: pushing, indexing and going through a list.
local found = 0
for round = 0, 9 do
  local prime = {}
  for i = 0, 999999 do prime[i + 1] = i > 1 end
  for i = 2, 999 do
    if prime[i + 1] then
      local multiple = i * i + 1
      while multiple <= 1000000 do prime[multiple] = false; multiple = multiple + i end
    end
  end
  for i = 1, #prime do if prime[i] then found = found + 1 end end
end
print(found)
