-- Puts generated input through cjson, cmsgpack, struct and bit, and returns one line for each result.
-- It runs unchanged on Redis, where the same seed must give the same lines.
local seed, rounds = tonumber(ARGV[1]), tonumber(ARGV[2])
math.randomseed(seed)
local random = math.random
local lines = {}

local function pick(choices) return choices[random(#choices)] end

local function joined(count, make, separator)
  local parts = {}
  for i = 1, count do parts[i] = make(i) end
  return table.concat(parts, separator)
end

-- Shows a table's order and length too, since scripts can see them.
local function show(value)
  if type(value) == 'string' then return (value:gsub('[^ -~]', function(c) return '\\' .. c:byte() end)) end
  if type(value) == 'number' then return string.format('%.17g', value) end
  if type(value) ~= 'table' then return tostring(value) end
  local parts = {}
  for key, element in pairs(value) do parts[#parts + 1] = show(key) .. '=' .. show(element) end
  return '{#' .. #value .. ' ' .. table.concat(parts, ' ') .. '}'
end

local function record(name, action, ...)
  local results = {pcall(action, ...)}
  local shown = joined(table.maxn(results), function(i) return show(results[i]) end, ', ')
  lines[#lines + 1] = name .. '(' .. show((...)) .. ') ' .. shown
  if results[1] then return results[2] end
end

local function damaged(text, junk)
  local at = random(#text + 1)
  return text:sub(1, at - 1) .. pick(junk) .. (random(4) > 1 and text:sub(at + random(0, 1)) or '')
end

local function number()
  local near_power_of_two = 2 ^ random(0, 65) + random(-1, 1)
  return pick({random(0, 300), near_power_of_two, random() * 10 ^ random(-8, 20), random(9) / 8}) * pick({1, 1, -1})
end

local function noise(length, low, high) return joined(length, function() return string.char(random(low, high)) end) end
local function word() return noise(random(0, 6), 97, 104) end
local function bytes() return noise(pick({0, 3, 9, 31, 32, 300}), 0, 255) end
local function size(depth) return depth == 0 and pick({0, 1, 2, 3, 5, 8, 9, 16, 17, 32, 33, 70}) or random(0, 4) end

local JSON_SCALARS = {
  'true', 'false', 'null', '-0', '1E3', '0x1f', '+4', '007', '-inf', 'Infinity', '1e999', '5e-324', '2.', '-.5',
  '"\\u00e9\\u0000\\ud83d\\ude80\\u20ac"', '"a\\/\\b\\f\\n\\r\\t\\"\\\\ and then some more"', ' "" ',
}
local JSON_JUNK = {
  '', '"', '\\', '\\u', '\\ud800', '\\udc00', ',', ':', '[', ']', '{', '}', '\0', '-', '+', 'e', 'x', ' 1', 'i',
}

local function json(depth)
  local kind = depth == 0 and random(2) or depth < 3 and random(9) or 9
  if kind == 1 then return '[' .. joined(size(depth), function() return json(depth + 1) end, ',') .. ']' end
  local function member() return '"' .. word() .. word() .. '":' .. json(depth + 1) end
  if kind == 2 then return '{' .. joined(size(depth), member, ', ') .. '}' end
  return pick({pick(JSON_SCALARS), '"' .. word() .. '"', string.format('%.17g', number())})
end

local function value(depth)
  local kind = depth == 0 and random(3) or depth < 3 and random(12) or 12
  if kind > 3 then return pick({number, number, word, bytes, function() return random(2) == 1 end})() end
  local result = {}
  for i = 1, size(depth) do result[kind == 1 and i or kind == 2 and word() or random(0, 14)] = value(depth + 1) end
  return result
end

-- Unlike cmsgpack.pack, this writes nil elements and repeated keys.
local function msgpack(depth)
  local kind, count = depth == 0 and random(2) or depth < 3 and random(12) or 12, size(depth)
  if kind == 1 then return '\220\0' .. string.char(count) .. joined(count, function() return msgpack(depth + 1) end) end
  if kind > 2 then return kind == 3 and '\192' or cmsgpack.pack(value(3)) end
  local function key() return cmsgpack.pack(random(12) == 1 and random(9) or word() .. word()) end
  return '\222\0' .. string.char(count) .. joined(count, function() return key() .. msgpack(depth + 1) end)
end

-- Adding to a decoded table shows whether it is laid out as Redis's is.
local function extended(decode)
  return function(text)
    local result = decode(text)
    if type(result) == 'table' then result.extra, result[#result + 2], result[2] = 1, 2, nil end
    return result
  end
end

local function check_json()
  local codec = cjson.new()
  codec.decode_invalid_numbers(random(4) > 1)
  codec.encode_invalid_numbers(pick({true, false, 'null'}))
  codec.encode_number_precision(pick({14, 14, random(14)}))
  codec.encode_sparse_array(random(2) == 1, random(0, 3), random(0, 12))
  codec.decode_array_with_array_mt(random(2) == 1)
  local text = json(0)
  record('encode', codec.encode, record('decode', codec.decode, text))
  record('extend', extended(cjson.decode), text)
  record('decode', codec.decode, damaged(json(2), JSON_JUNK))
  record('decode', codec.decode, damaged(json(0), JSON_JUNK))
  record('encode', codec.encode, value(0))
end

local function check_msgpack()
  record('pack', cmsgpack.pack, value(0), value(2))
  local packed = msgpack(0)
  record('unpack', cmsgpack.unpack, packed)
  record('extend', extended(cmsgpack.unpack), packed)
  local short = msgpack(2) .. msgpack(3) .. string.char(random(0, 255)) .. msgpack(3)
  record('unpack_limit', cmsgpack.unpack_limit, short, random(0, 4), random(0, 2))
end

local STRUCT_OPTIONS = {
  'b', 'B', 'h', 'H', 'l', 'L', 'T', 'i', 'I', 'i3', 'I5', 'i16', 'f', 'd', 'x', 'c', 'c3', 'c0', 's',
  '>', '<', '!', '!2', ' ',
}

local function check_struct()
  local format = joined(random(0, 5), function() return pick(STRUCT_OPTIONS) end)
  record('size', struct.size, format)
  local packed = record('struct.pack', struct.pack, format, number(), number(), number(), number(), number())
  record('struct.unpack', struct.unpack, format, packed or bytes(), pick({1, 1, 2}))
end

local BIT_FUNCTIONS = {
  'tobit', 'bnot', 'band', 'bor', 'bxor', 'lshift', 'rshift', 'arshift', 'rol', 'ror', 'bswap', 'tohex',
}

for _ = 1, rounds do
  check_json()
  check_msgpack()
  check_struct()
  local name = pick(BIT_FUNCTIONS)
  record(name, bit[name], number(), number())
end
return lines
