local cache = library("cache.lua")
local tag

before_each(function()
  tag = cache.cache_put({"page"}, {"first", 60000})
end)

test("a client without a copy gets the value", function()
  expect(cache.cache_fetch({"page"})).to_equal({tag, "first"})
end)

test("a client with a current copy gets only the tag", function()
  expect(cache.cache_fetch({"page"}, {tag})).to_equal({tag})
end)

test("a client with an old copy gets the new value", function()
  local new_tag = cache.cache_put({"page"}, {"second", 60000})
  expect(new_tag).not_to_equal(tag)
  expect(cache.cache_fetch({"page"}, {tag})).to_equal({new_tag, "second"})
end)

test("an entry expires", function()
  clock.advance(60000)
  expect(cache.cache_fetch({"page"}, {tag})).to_equal(false)
end)

test("fetching works through FCALL_RO", function()
  expect(redis.call("FCALL_RO", "cache_fetch", 1, "page")).to_equal({tag, "first"})
end)

test("a bad time to live changes nothing", function()
  expect(cache.cache_put, {"page"}, {"second"}).to_fail("time to live")
  expect(cache.cache_put, {"page"}, {"second", ("9"):rep(30)}).to_fail("out of range")
  expect(cache.cache_fetch({"page"})).to_equal({tag, "first"})
end)
