-- expect(value).to_...(): each matcher gets the value, and then its own arguments.
local primitives, shared = ...
local show, difference, fail, check_type = shared.show, shared.difference, shared.fail, shared.check_type

local function mismatch(title, expected, actual, ...)
  fail("%s", table.concat({title, "expected: " .. expected, "actual:   " .. show(actual), ...}, "\n  "))
end

local function hint(expected, actual)
  if expected == nil and actual == false then return "A null reply is false, as it is in a script." end
  if type(actual) == "table" and type(expected) == "string" and actual.ok == expected then
    return "A status reply is a table, as it is in a script."
  elseif type(expected) == "number" and type(actual) == "string" and tonumber(actual) == expected then
    return "The reply is a string, not a number."
  elseif type(expected) == "number" and expected % 1 ~= 0 and actual == math.modf(expected) then
    return "A number that a script returns loses its fraction: return tostring(x) to keep it."
  end
end

local function position_of(wanted, list)
  for index, element in ipairs(list) do
    if not difference(wanted, element) then return index end
  end
end

local matchers = {}

function matchers.to_equal(actual, expected)
  local path, wanted, found = difference(expected, actual)
  if not path then return end
  local notes = {}
  if path ~= "" then notes[1] = ("at %s: expected %s, actual %s"):format(path, show(wanted), show(found)) end
  notes[#notes + 1] = hint(wanted, found)
  mismatch("the values differ", show(expected), actual, unpack(notes))
end

function matchers.not_to_equal(actual, unwanted)
  if not difference(unwanted, actual) then mismatch("the values are equal", "anything else", actual) end
end

function matchers.to_have_members(actual, expected)
  check_type(expected, "table", "the argument of to_have_members")
  local wanted = show(expected) .. " in any order"
  if type(actual) ~= "table" then mismatch("the value is not a list", wanted, actual) end
  local left = {}
  for _, member in pairs(actual) do left[#left + 1] = member end
  for _, member in pairs(expected) do
    table.remove(left, position_of(member, left) or mismatch(show(member) .. " is missing", wanted, actual))
  end
  if #left > 0 then mismatch(show(left[1]) .. " is not expected", wanted, actual) end
end

function matchers.to_contain(actual, part)
  if type(actual) == "table" and position_of(part, actual) then return end
  if type(actual) == "string" and type(part) == "string" and actual:find(part, 1, true) then return end
  mismatch("it is not there", "a list or a string with " .. show(part), actual)
end

function matchers.to_match(actual, pattern)
  check_type(pattern, "string", "the pattern")
  if type(actual) == "string" and actual:find(pattern) then return end
  mismatch("it does not match", "a string that matches " .. show(pattern), actual)
end

function matchers.to_be_between(actual, least, most)
  check_type(least, "number", "the lower bound")
  check_type(most, "number", "the upper bound")
  if type(actual) == "number" and actual >= least and actual <= most then return end
  mismatch("it is out of range", ("a number from %s to %s"):format(show(least), show(most)), actual)
end

-- Its value is the function with its arguments. A mistake in the test itself must not pass for the error.
local function to_fail(call, text)
  check_type(call[1], "function", "the value before to_fail")
  if text ~= nil then check_type(text, "string", "the argument of to_fail") end
  local wanted = text and "an error with " .. show(text) or "an error"
  shared.last_error_reply = nil
  local succeeded, outcome = pcall(unpack(call, 1, call.count))
  if succeeded then mismatch("there was no error", wanted, outcome) end
  if outcome ~= shared.last_error_reply then error(outcome, 0) end
  if text and not outcome:find(text, 1, true) then mismatch("the error differs", wanted, outcome) end
end

local Expectation = {}
local calls = setmetatable({}, {__mode = "k"})

function Expectation.__index(self, name)
  if name ~= "to_fail" and not matchers[name] then
    fail("there is no matcher %s. There are to_equal, not_to_equal, to_have_members, to_contain, to_match, "
      .. "to_be_between and to_fail", show(name))
  end
  return function(...)
    -- A colon works as well as a dot.
    local first = rawequal(self, (...)) and 2 or 1
    local call = calls[self]
    shared.unchecked[self] = nil
    if name == "to_fail" then return to_fail(call, select(first, ...)) end
    return matchers[name](call[1], select(first, ...))
  end
end

-- By expectation, its line. One that no matcher follows would pass whatever its value.
shared.unchecked = {}

function _G.expect(...)
  local expectation = setmetatable({}, Expectation)
  calls[expectation] = {count = select("#", ...), ...}
  shared.unchecked[expectation] = primitives.line()
  return expectation
end
