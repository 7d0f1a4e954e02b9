-- Building, joining and scanning strings, and counting by a string key.
local total = 0
for round = 0, 19 do
  local words = {}
  local counts = {}
  for i = 0, 49999 do
    local word = "item" .. i % 1000
    words[i + 1] = word
    counts[word] = (counts[word] or 0) + 1
  end
  local text = table.concat(words, ",")
  local byte = string.byte
  for i = 1, #text do if byte(text, i) == 44 then total = total + 1 end end
  total = total + counts["item7"]
end
print(total)
