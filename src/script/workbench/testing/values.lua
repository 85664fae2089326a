-- Showing and comparing values.
local _, shared = ...

local LONGEST = 400
local ESCAPES = {["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\"}

local function escape(character)
  return ESCAPES[character] or ("\\%03d"):format(character:byte())
end

local function in_order(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" or type(a) == "string" then return a < b end
  return tostring(a) < tostring(b)
end

-- Of all the tables given.
local function sorted_keys(...)
  local keys, seen = {}, {}
  for _, source in ipairs({...}) do
    for key in pairs(source) do
      if not seen[key] then keys[#keys + 1], seen[key] = key, true end
    end
  end
  table.sort(keys, in_order)
  return keys
end

local function is_name(key)
  return type(key) == "string" and key:find("^[%a_][%w_]*$")
end

-- As Lua source, in about `room` characters at most. `open` holds the tables that it is inside.
local function show(value, room, open)
  room, open = room or LONGEST, open or {}
  if type(value) == "number" then
    return tonumber(tostring(value)) == value and tostring(value) or ("%.17g"):format(value)
  elseif type(value) == "string" then
    local shown = value:sub(1, math.max(room, 40))
    return '"' .. shown:gsub('[%c"\\]', escape) .. '"' .. (#shown < #value and ("... (%d bytes)"):format(#value) or "")
  elseif type(value) ~= "table" then
    return value == cjson.null and "cjson.null" or tostring(value)
  elseif open[value] then
    return "<cycle>"
  end
  open[value] = true
  local parts = {}
  for index, key in ipairs(sorted_keys(value)) do
    if room <= 0 then
      parts[index] = "..."
      break
    end
    local label = key == index and "" or is_name(key) and key .. " = " or "[" .. show(key, room - 10, open) .. "] = "
    parts[index] = label .. show(value[key], room - 10 - #label, open)
    room = room - #parts[index] - 2
  end
  open[value] = nil
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- Nothing if they are equal. Or else the path to the first difference, and the two values there.
local function difference(expected, actual, visited)
  if rawequal(expected, actual) then return end
  if type(expected) ~= "table" or type(actual) ~= "table" then return "", expected, actual end
  visited = visited or {}
  if visited[expected] == actual then return end
  visited[expected] = actual
  for _, key in ipairs(sorted_keys(expected, actual)) do
    local path, wanted, found = difference(expected[key], actual[key], visited)
    if path then return (is_name(key) and "." .. key or "[" .. show(key) .. "]") .. path, wanted, found end
  end
end

shared.show, shared.difference = show, difference

-- Without a position: the runner finds the one in the test's own code.
function shared.fail(format, ...)
  error(format:format(...), 0)
end

-- `what` begins the message for a value of another type.
function shared.check_type(value, wanted, what)
  if type(value) ~= wanted then shared.fail("%s must be a %s, but is %s", what, wanted, show(value)) end
end
