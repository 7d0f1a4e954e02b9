-- Making records, and reading and setting their fields.
local function moved(point, by) return {x = point.x + by.x, y = point.y + by.y} end
local point = {x = 0, y = 0}
local step = {x = 1, y = 2}
for i = 0, 2999999 do
  point = moved(point, step)
  step.x = i % 5
end
print(point.x + point.y)
