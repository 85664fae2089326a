-- Calls Perigee's functions and stock Lua's with the same generated arguments, and raises an error if they differ.
-- ARGV is the name of a check, a seed and a number of rounds.
local stock = _G.stock
local random, concat = math.random, stock.table.concat

local function pick(choices) return choices[random(#choices)] end

local function list(count, make)
  local result = {}
  for i = 1, count do result[i] = make(i) end
  return result
end

local function text_of(pieces, most) return concat(list(random(0, most), function() return pick(pieces) end)) end

local function show(...)
  local values = {...}
  return concat(list(select('#', ...), function(i)
    local value = values[i]
    if type(value) == 'table' then
      local parts = {'#' .. #value}
      for key, element in pairs(value) do parts[#parts + 1] = show(key) .. '=' .. show(element) end
      return '{' .. concat(parts, ' ') .. '}'
    end
    if type(value) == 'number' then return stock.string.format('%.17g', value) end
    return type(value) == 'string' and stock.string.format('%q', value) or stock.tostring(value)
  end), ', ')
end

-- `use` gets the globals to take its functions from.
local function compare(use, ...)
  local ours, theirs = show(pcall(use, _G, ...)), show(pcall(use, stock, ...))
  if ours ~= theirs then error(show(...) .. ' gives ' .. ours .. ' but stock Lua gives ' .. theirs, 0) end
end

local function call(library, name, ...)
  compare(function(globals, ...) return (library and globals[library] or globals)[name](...) end, ...)
end

local SPECIAL_NUMBERS = {0, -1 / math.huge, 0.5, 2.5, 0.125, 1e-4, 1e13, 1e14, 1e14 - 1, 1e15, 5e-324, 1e308, math.huge}

local function number()
  local decade = 10 ^ random(-6, 16)
  local magnitude = pick({
    pick(SPECIAL_NUMBERS), random(0, 1000), random(1e6) / 1000, random(2 ^ 30) / 2 ^ random(0, 40),
    (random() + random() / 2 ^ 31) * decade, decade * (1 + random(-60, 60) * 1e-15), 2 ^ random(0, 62) + random(-1, 1),
  })
  return magnitude * pick({1, 1, -1})
end

local function anything() return pick({number(), 'x', '7', true, false, {}}) end
local function optional(value) return pick({value, value, false}) or nil end

local checks = {}

local PATTERN_PIECES = {
  'a', 'a', 'b', 'ab', '1', ' ', '.', '.', '*', '*', '+', '+', '-', '-', '?', '(', ')', '(.)', '(a*)', '(%w+)', '(.-)',
  '()', '^', '$', '%', '[', ']', '[^', '%1', '%2', '%0', '%b()', '%baa', '%b', '%f[%w]', '%f[^a]', '%f',
  '%a', '%A', '%d', '%s', '%S', '%z', '%.', '%]',
  '[ab]', '[^a]', '[a-c]', '[%d ]', '[]-a]', '[a-]', '[b-a]', '[0-\200]', '\0', '\200',
}
local SUBJECT_PIECES = {'a', 'a', 'aa', 'b', 'ab', '1', ' ', '(', ')', '.', '-', ']', '^', '$', '%', 'Z', '\0', '\200'}
local REPLACEMENT_PIECES = {'x', '%0', '%1', '%1', '%2', '%%', '%', '%a', '\0'}

local function all_matches(globals, subject, pattern)
  local found, next_match = {}, globals.string.gmatch(subject, pattern)
  for i = 1, #subject + 3 do found[i] = show(next_match()) end
  return found
end

function checks.patterns()
  local subject, pattern = text_of(SUBJECT_PIECES, 10), text_of(PATTERN_PIECES, 5)
  call('string', 'find', subject, pattern, optional(random(-14, 14)), random(8) == 1)
  call('string', 'match', subject, pattern, optional(random(-3, 3)))
  call('string', 'gsub', subject, pattern, text_of(REPLACEMENT_PIECES, 3), optional(random(-1, 9)))
  call('string', 'gsub', subject, pattern, pick({show, {a = 'A', b = false, [1] = 0.1, [' '] = {}}, anything()}))
  compare(all_matches, subject, pattern)
end

local EVERY_BYTE = concat(list(256, function(i) return string.char(i - 1) end))

function checks.byte_classes()
  local function byte() return string.char(random(1, 255)) end
  local class = '%' .. pick({'a', 'c', 'd', 'l', 'p', 's', 'u', 'w', 'x', 'z', byte()})
  class = pick({class, stock.string.upper(class)})
  call('string', 'gsub', EVERY_BYTE, pick({class, '[^' .. class .. ']', '[' .. byte() .. '-' .. byte() .. ']'}), '')
  call('string', pick({'upper', 'lower', 'reverse'}), EVERY_BYTE:sub(random(257)))
  call('string', 'rep', pick({'', 'abc', EVERY_BYTE, anything()}), optional(random(-1, 20)))
end

function checks.unpack()
  local near_limit = pick({0, 0, 2 ^ 31 - 8, 2 ^ 32})
  local elements = pick({list(random(0, 5), number), {1, nil, 3, [0] = 0, [-1] = -1}, anything()})
  if near_limit > 0 then return call(nil, 'unpack', elements, near_limit + random(0, 6), near_limit + random(0, 6)) end
  call(nil, 'unpack', elements, optional(random(-3, 6) + pick({0, 0.5})), optional(pick({random(-3, 6), 9000, 'x'})))
end

local NUMERAL_PIECES = {
  '0', '1', '7', '25', '999999999', '.', '.', 'e', 'E-', 'e308', '-', '+', ' ', '\n',
  '0x', 'f', 'p', 'z', 'inf', 'nan', '\0',
}

function checks.tonumber()
  call(nil, 'tonumber', text_of(NUMERAL_PIECES, 4))
  call(nil, 'tonumber', stock.string.format(pick({'%.17g', '%.3f', '%.30e', '%g ', '%x'}), number()))
  call(nil, 'tonumber', pick({text_of(NUMERAL_PIECES, 3), anything()}), optional(pick({2, 10, 16, 36, 1, 37})))
end

function checks.tostring()
  call(nil, 'tostring', number())
  call(nil, 'tostring', anything())
end

local FLAGS = {'-', '0', '0', '0', '+', ' ', '#'}
local LETTERS = {
  'd', 'd', 'i', 'u', 'o', 'x', 'X', 'e', 'E', 'f', 'f', 'f', 'g', 'g', 'G', 's', 's', 'q', 'c', '%', 'y', '',
}

function checks.format()
  local function conversion()
    local flags, width = text_of(FLAGS, pick({0, 0, 1, 1, 2, 7})), pick({'', '', '', random(25), random(120)})
    local precision = pick({'', '', '', '.', '.14', '.' .. random(0, 7), '.' .. random(0, 7), '.' .. random(0, 110)})
    return pick({'', 'a\0'}) .. '%' .. flags .. width .. precision .. pick(LETTERS)
  end
  call('string', 'format', conversion(), number())
  call('string', 'format', conversion() .. conversion(), number(), pick({anything(), EVERY_BYTE:sub(1, random(120))}))
  call('string', 'format', '%.' .. random(0, 7) .. 'f', number())
end

-- Returns the table too, to show what a function that failed midway did to it.
local function change_table(globals, name, elements, ...)
  local copy = {stock.unpack(elements)}
  return show(pcall(globals.table[name], copy, ...)), copy
end

local function sort_with_trace(globals, elements, order)
  local trace = {}
  local outcome, sorted = change_table(globals, 'sort', elements, function(a, b)
    trace[#trace + 1] = show(a, b)
    return order(a, b, #trace)
  end)
  return outcome, sorted, concat(trace, ';')
end

local ORDERS = {
  function(a, b) return a % 4 < b % 4 end,
  function(a, b) return a >= b end,
  function() return true end,
  function(_, _, calls) return calls % 3 == 0 end,
}

function checks.sort()
  local makers = {
    number, function() return pick({0, -1 / math.huge, 1}) end, function() return text_of(SUBJECT_PIECES, 2) end,
    function() return pick({0 / 0, 1, 2, 3}) end, anything,
  }
  compare(change_table, 'sort', list(random(0, 30), pick(makers)))
  compare(sort_with_trace, list(random(0, 16), function() return random(50) end), pick(ORDERS))
end

function checks.table_functions()
  local elements = list(random(0, 6), pick({number, anything}))
  local function position() return optional(random(-2, 8)) end
  local function stop_at_third(key, value) return key == 3 and show(value) or nil end
  compare(change_table, 'insert', elements, stock.unpack({position(), 'new', 'more'}, 1, random(0, 3)))
  compare(change_table, 'remove', elements, position())
  call('table', 'concat', elements, optional(pick({', ', 1.5, {}})), position(), position())
  call('table', 'maxn', {[number()] = 1, [number()] = 2, x = 3})
  call('table', pick({'foreach', 'foreachi'}), elements, optional(stop_at_third))
end

-- A decoded table is made in one allocation, yet must be laid out like one that grew from empty.
function checks.decoded_tables()
  local grown, members, packed = {}, {}, {}
  for i = 1, random(0, 40) do
    local key = text_of({'a', 'b', 'id', 'name', 'x', 'y', 'z', '0123456789'}, 7)
    grown[key], members[i], packed[i] = i, '"' .. key .. '":' .. i, cmsgpack.pack(key, i)
  end
  local from_json = cjson.decode('{' .. concat(members, ',') .. '}')
  local from_msgpack = cmsgpack.unpack('\222\0' .. string.char(#packed) .. concat(packed))
  for _, decoded in ipairs({from_json, from_msgpack}) do
    compare(function(globals) return globals == stock and grown or decoded end, concat(members, ','))
  end
end

math.randomseed(ARGV[2])
for _ = 1, tonumber(ARGV[3]) do checks[ARGV[1]]() end
return 'agreed'
