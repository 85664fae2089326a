-- What `perigee test` promises a test. tests/system/test_test_runner.py runs this, and checks how tests fail.
local function run(source, keys, arguments)
  return script("inline", source)(keys, arguments)
end

local counter = library("counter", [[#!lua name=counter
local count = 0
redis.register_function("count", function() count = count + 1 return count end)
]])

local first_draws
for round = 1, 2 do
  test("each test starts afresh, round " .. round, function()
    expect(redis.call("INFO", "keyspace"):find("db%d")).to_equal(nil)
    expect(redis.call("CLIENT", "INFO")).to_contain(" db=0 ")
    expect(#redis.call("FUNCTION", "LIST")).to_equal(1)
    expect({clock.now(), counter.count(), counter.count(), published()}).to_equal({1700000000000, 1, 2, {}})
    redis.call("SADD", "set", "a", "b", "c", "d", "e", "f", "g", "h")
    local draws = {run("return tostring(math.random())"), math.random(), redis.call("SPOP", "set", 4)}
    first_draws = first_draws or draws
    expect(draws).to_equal(first_draws)

    library("other", "#!lua name=other\nredis.register_function('other', function() end)")
    clock.advance(5)
    redis.call("PUBLISH", "news", "x")
    redis.call("SELECT", 3)
    redis.call("SET", "key", 1)
    redis.call("TEST", "FAIL", "SADD", 1, "ERR injected")
    redis.call("MULTI")
  end)
end

for round = 1, 2 do
  test("settings and users do not last, round " .. round, function()
    expect(redis.call("CONFIG", "GET", "script-time-limit")).to_equal({"script-time-limit", "30000"})
    expect(redis.call("ACL", "USERS")).to_equal({"default"})
    redis.call("CONFIG", "SET", "script-time-limit", 20)
    expect(run, "redis.call('SET', 'key', 1) while true do end").to_fail("script-time-limit (20 ms)")
    expect(keyspace()).to_equal({})
    redis.call("ACL", "SETUSER", "app", "on", "nopass", "+@all", "~app:*")
    redis.call("AUTH", "app", "")
    expect(run, "return redis.call('GET', 'secret')").to_fail("No permissions to access a key")
  end)
end

test("a script sees the production sandbox, and nothing of the test", function()
  for _, name in ipairs({"test", "expect", "clock", "print", "dofile", "setfenv"}) do
    expect(run, "return " .. name).to_fail("nonexistent global variable '" .. name .. "'")
  end
  expect(run, "leak = 1").to_fail("readonly table")
  expect(run, "return redis.call('TEST', 'ADVANCE', 1)").to_fail("not allowed from script")
end)

test("replies look as they do to a script", function()
  expect(run("return {1.9, 'a', false, {ok = 'DONE'}, {err = 'ERR inner'}, {{}}}"))
    .to_equal({1, "a", false, {ok = "DONE"}, {err = "ERR inner"}, {{}}})
  expect(redis.pcall("GET")).to_equal({err = "ERR wrong number of arguments for 'get' command"})
  expect(redis.call("BLPOP", "empty", 0)).to_equal(false)
end)

test("keys and arguments arrive as a client's would", function()
  expect(run("return {KEYS, ARGV}", {"a\0b", 7}, {1e15, 0.1, ""}))
    .to_equal({{"a\0b", "7"}, {"1000000000000000", "0.1", ""}})
end)

test("keyspace() reads every type", function()
  redis.call("SET", "string", 1)
  redis.call("RPUSH", "list", "b", "a")
  redis.call("SADD", "set", "b", "a")
  redis.call("HSET", "hash", "field", 1)
  redis.call("ZADD", "zset", 1.5, "a", "inf", "b")
  redis.call("XADD", "stream", "*", "field", 1)
  expect(keyspace()).to_equal({
    string = "1", list = {"b", "a"}, set = {"a", "b"}, hash = {field = "1"}, zset = {a = 1.5, b = math.huge},
    stream = {{field = "1"}},
  })
  expect(keyspace("l*")).to_equal({list = {"b", "a"}})
end)

test("published() sees every message, and is no subscriber", function()
  redis.call("CONFIG", "SET", "notify-keyspace-events", "Ex")
  expect(run("redis.call('SPUBLISH', 'shard', 1) return redis.call('PUBLISH', 'news', 2)")).to_equal(0)
  redis.call("SET", "key", 1, "PX", 10)
  clock.set(clock.now() + 10)
  expect(published()).to_equal({{"shard", "1"}, {"news", "2"}, {"__keyevent@0__:expired", "key"}})
  expect(published("news")).to_equal({"2"})
end)

test("matchers pass and fail as they say", function()
  local cyclic, twin = {}, {}
  cyclic[1], twin[1] = cyclic, twin
  for _, case in ipairs({
    {"to_equal", {1, {a = 2}}, {{1, {a = 2}}}, {{1, {a = 2, b = 3}}}},
    {"to_equal", {1, 2}, {{1, 2}}, {{1}}},
    {"to_equal", "1", {"1"}, {1}},
    {"to_equal", false, {false}, {}},
    {"to_equal", cyclic, {twin}, {{{}}}},
    {"not_to_equal", {1}, {{2}}, {{1}}},
    {"to_have_members", {1, {2}, 1}, {{{2}, 1, 1}}, {{{2}, 1}}},
    {"to_have_members", {1, 2}, {{2, 1}}, {{1, 1}}},
    {"to_contain", {1, {2}}, {{2}}, {2}},
    {"to_contain", "a.c", {"."}, {"%."}},
    {"to_match", "abc", {"^a.c$"}, {"^b"}},
    {"to_be_between", 2, {2, 2}, {3, 4}},
    {"to_be_between", 2, {1, 3}, {0, 1}},
    {"to_fail", function() run("error('boom')") end, {"boom"}, {"bang"}},
  }) do
    local matcher, actual, right, wrong = unpack(case)
    expect(actual)[matcher](unpack(right))
    assert(not pcall(expect(actual)[matcher], unpack(wrong)), matcher .. " cannot fail")
  end
  expect(1):to_equal(1)
end)

describe("hooks", function()
  before_each(function() redis.call("RPUSH", "order", "outer") end)
  describe("in groups", function()
    test("run from the outside in", function()
      expect(keyspace()).to_equal({order = {"outer", "inner"}})
    end)
    before_each(function() redis.call("RPUSH", "order", "inner") end)
  end)
end)
