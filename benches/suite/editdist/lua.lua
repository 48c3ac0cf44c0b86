local seed = 1
local function random()
  seed = (seed * 1664525 + 1013904223) % 4294967296
  return seed
end

local floor = math.floor

local function random_strand()
  local letters = {}
  for i = 1, 256 + floor(random() / 33554432) do letters[i] = floor(random() / 1073741824) end
  return letters
end

-- Column j of the table is at index j + 1.
local function distance(a, b)
  local above, row, length = {}, {}, #b
  for j = 0, length do above[j + 1] = j end
  for i = 1, #a do
    local letter, diagonal, left = a[i], above[1], i
    row[1] = i
    for j = 1, length do
      local up = above[j + 1]
      if letter ~= b[j] then diagonal = diagonal + 1 end
      if up < left then left = up end
      left = left + 1
      if diagonal < left then left = diagonal end
      row[j + 1] = left
      diagonal = up
    end
    above, row = row, above
  end
  return above[length + 1]
end

local sum = 0
for _ = 1, tonumber(arg[1]) do
  local a = random_strand()
  sum = sum + distance(a, random_strand())
end
print(string.format("%d", sum))
