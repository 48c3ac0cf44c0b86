local seed = 1
local function random()
  seed = (seed * 1664525 + 1013904223) % 4294967296
  return seed
end

local PUSH, LOAD, STORE, ADD, SUB, MUL, LESS, JUMP_IF, JUMP_UNLESS, HALT = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
local RADIUS, X, Y, COUNT = 1, 2, 3, 4

-- The opcodes are literals here, as Lua has no switch and LuaJIT has no named constants.
local function run(ops, args, locals)
  local stack, top, pc = {}, 0, 0
  while true do
    pc = pc + 1
    local op = ops[pc]
    if op == 1 then
      top = top + 1
      stack[top] = locals[args[pc]]
    elseif op == 0 then
      top = top + 1
      stack[top] = args[pc]
    else
      local b = stack[top]
      top = top - 1
      if op == 5 then stack[top] = stack[top] * b
      elseif op == 2 then locals[args[pc]] = b
      elseif op == 3 then stack[top] = stack[top] + b
      elseif op == 4 then stack[top] = stack[top] - b
      elseif op == 6 then stack[top] = stack[top] < b and 1 or 0
      elseif op == 7 then if b ~= 0 then pc = args[pc] end
      elseif op == 8 then if b == 0 then pc = args[pc] end
      else return b end
    end
  end
end

local ops, args = {}, {}
for i, instr in ipairs {
  {LOAD, RADIUS}, {STORE, X},
  {LOAD, RADIUS}, {STORE, Y},
  {LOAD, X}, {LOAD, X}, {MUL}, {LOAD, Y}, {LOAD, Y}, {MUL}, {ADD},
  {LOAD, RADIUS}, {LOAD, RADIUS}, {MUL}, {LESS}, {JUMP_UNLESS, 20},
  {LOAD, COUNT}, {PUSH, 1}, {ADD}, {STORE, COUNT},
  {LOAD, Y}, {PUSH, 1}, {SUB}, {STORE, Y}, {LOAD, Y}, {JUMP_IF, 4},
  {LOAD, X}, {PUSH, 1}, {SUB}, {STORE, X}, {LOAD, X}, {JUMP_IF, 2},
  {LOAD, COUNT}, {HALT},
} do
  ops[i], args[i] = instr[1], instr[2] or 0
end

local sum = 0
for _ = 1, tonumber(arg[1]) do sum = sum + run(ops, args, { 64 + math.floor(random() / 67108864), 0, 0, 0 }) end
print(string.format("%d", sum))
