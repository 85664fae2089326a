-- What a test can do with the server: commands, scripts, libraries, the clock and the keyspace.
local primitives, shared = ...
local show, fail, check_type = shared.show, shared.fail, shared.check_type

local function require_test(what)
  if shared.in_test then return end
  fail("%s works only inside test() or before_each(), since each test starts empty", what)
end

local function add_words(words, list, count, what)
  for index = 1, count do
    local word = list[index]
    if type(word) ~= "string" and type(word) ~= "number" then
      fail("%s %d must be a string or a number, but is %s", what, index, show(word))
    end
    words[#words + 1] = word
  end
  return words
end

local function unless_error(reply)
  if type(reply) ~= "table" or not reply.err then return reply end
  shared.last_error_reply = reply.err
  error(reply.err, 0)
end

local function pcall_command(...)
  require_test("a command")
  return primitives.call(add_words({}, {...}, math.max(select("#", ...), 1), "word"))
end

local function call(...)
  return unless_error(pcall_command(...))
end

_G.redis = {call = primitives.keep_caller(call), pcall = pcall_command}

local function list_length(list, what)
  if type(list) ~= "table" then
    fail("%s must be a list, as in run({'key'}, {'argument'}), but are %s", what, show(list))
  end
  for key in pairs(list) do
    if type(key) ~= "number" then fail("%s must be a list, but have the field %s", what, show(key)) end
  end
  return table.maxn(list)
end

local function runner(subject, function_name)
  return primitives.keep_caller(function(keys, arguments, extra)
    require_test("a script")
    if extra ~= nil then fail("a script takes two lists, as in run({'key'}, {'argument'})") end
    keys, arguments = keys or {}, arguments or {}
    local words = {list_length(keys, "the keys")}
    add_words(words, keys, words[1], "key")
    add_words(words, arguments, list_length(arguments, "the arguments"), "argument")
    return unless_error(primitives.run(words, subject, function_name))
  end)
end

local function open(path, source, is_library)
  check_type(path, "string", "the path")
  if source ~= nil then check_type(source, "string", "the source") end
  return primitives.open(source and path or primitives.resolve(path), source, is_library)
end

function _G.script(path, source)
  local subject = open(path, source, false)
  primitives.load_script(subject)
  return runner(subject)
end

function _G.library(path, source)
  local subject = open(path, source, true)
  local functions = {}
  for _, name in ipairs(primitives.load_library(subject)) do functions[name] = runner(subject, name) end
  -- Each test gets it afresh, and so its variables too.
  if not shared.in_test then shared.prepare(function() primitives.load_library(subject) end) end
  return setmetatable(functions, {__index = function(_, name) fail("%s has no function %s", path, show(name)) end})
end

_G.clock = {
  now = function() return call("TEST", "ADVANCE", 0) end,
  advance = function(milliseconds) return call("TEST", "ADVANCE", milliseconds) end,
  set = function(unix_milliseconds) return call("TEST", "SETTIME", unix_milliseconds) end,
}

function _G.published(channel)
  local messages = {}
  for _, sent in ipairs(primitives.messages()) do
    if channel == nil or sent[1] == channel then messages[#messages + 1] = channel and sent[2] or sent end
  end
  return messages
end

local function as_map(flat, convert)
  local map = {}
  for index = 1, #flat, 2 do map[flat[index]] = convert(flat[index + 1]) end
  return map
end

local readers = {
  string = function(key) return call("GET", key) end,
  list = function(key) return call("LRANGE", key, 0, -1) end,
  hash = function(key) return as_map(call("HGETALL", key), tostring) end,
  zset = function(key) return as_map(call("ZRANGE", key, 0, -1, "WITHSCORES"), tonumber) end,
  set = function(key)
    local members = call("SMEMBERS", key)
    table.sort(members)
    return members
  end,
  stream = function(key)
    local entries = {}
    for index, entry in ipairs(call("XRANGE", key, "-", "+")) do entries[index] = as_map(entry[2], tostring) end
    return entries
  end,
}

function _G.keyspace(pattern)
  local values = {}
  for _, key in ipairs(call("KEYS", pattern or "*")) do values[key] = readers[call("TYPE", key).ok](key) end
  return values
end
