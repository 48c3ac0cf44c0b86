local seed = 1
local function random()
  seed = (seed * 1664525 + 1013904223) % 4294967296
  return seed
end

local floor = math.floor
local MUL, VARIABLES = 1, 4
local ids, count

-- Every id is below 8,191, so an expression packs into one number.
local function intern(op, left, right)
  if op <= MUL and left > right then left, right = right, left end
  local key = (op * 8191 + left) * 8191 + right
  local id = ids[key]
  if not id then
    id = VARIABLES + count
    ids[key], count = id, count + 1
  end
  return id
end

local function random_tree(depth)
  local choice = floor(random() / 1073741824)
  if depth == 0 then return choice end
  local left = random_tree(depth - 1)
  return intern(choice, left, random_tree(depth - 1))
end

local sum = 0
for _ = 1, tonumber(arg[1]) do
  ids, count = {}, 0
  sum = sum + random_tree(12)
end
print(string.format("%d", sum))
