-- Declaring and running tests, and the rest of a test file's globals.
local primitives, shared = ...
local show, fail, check_type = shared.show, shared.fail, shared.check_type

local tests = {}
local group = {prefix = "", libraries = {}, hooks = {}}

local function check_declaration(what, name, body)
  if shared.in_test then fail("%s() cannot be inside a test", what) end
  check_type(name, "string", "the name given to " .. what .. "()")
  check_type(body, "function", "the body given to " .. what .. "()")
end

local function declare(name, body, is_skipped)
  check_declaration("test", name, body)
  tests[#tests + 1] = {body = body, group = group}
  primitives.declare(group.prefix .. name, primitives.line(), is_skipped)
end

_G.test = setmetatable({skip = function(name, body) declare(name, body, true) end},
  {__call = function(_, name, body) declare(name, body, false) end})

function _G.describe(name, body)
  check_declaration("describe", name, body)
  group = {prefix = group.prefix .. name .. " > ", libraries = {}, hooks = {}, outer = group}
  body()
  group = group.outer
end

function _G.before_each(hook)
  check_declaration("before_each", "", hook)
  table.insert(group.hooks, hook)
end

function shared.prepare(load_library)
  table.insert(group.libraries, load_library)
end

local function enter(inner)
  if inner.outer then enter(inner.outer) end
  for _, load_library in ipairs(inner.libraries) do load_library() end
  for _, hook in ipairs(inner.hooks) do hook() end
end

local function require_matchers()
  local _, line = next(shared.unchecked)
  if line then fail("the expect() on line %d checks nothing: add a matcher such as .to_equal()", line) end
end

function shared.run_test(index)
  shared.in_test, shared.unchecked = true, {}
  enter(tests[index].group)
  tests[index].body()
  require_matchers()
end

function shared.load_file()
  primitives.compile()()
  require_matchers()
  if #tests == 0 then fail('the file declares no test, as in test("name", function() ... end)') end
end

function _G.print(...)
  local parts = {}
  for index = 1, select("#", ...) do
    local value = select(index, ...)
    parts[index] = type(value) == "string" and value or show(value)
  end
  primitives.print(table.concat(parts, " "))
end

function _G.read_file(path)
  check_type(path, "string", "the path")
  return primitives.read(primitives.resolve(path))
end

function _G.dofile(path)
  check_type(path, "string", "the path")
  return primitives.compile(primitives.resolve(path))()
end

-- A path is relative to the file that gives it.
for _, name in ipairs({"script", "library", "read_file", "dofile"}) do _G[name] = primitives.keep_caller(_G[name]) end

-- Nothing could interrupt a finalizer, and the other would load bytecode.
_G.newproxy, _G.loadfile = nil, nil

-- Or a misspelt name would be nil, and equal to much.
setmetatable(_G, {__index = function(_, name) fail("%s is not defined", tostring(name)) end})
