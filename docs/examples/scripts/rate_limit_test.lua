local rate_limit = script("rate_limit.lua")

local function request(user)
  return rate_limit({user or "ann"}, {3, 3000})
end

test("allows a burst, and counts it down", function()
  expect({request(), request(), request()}).to_equal({{1, 2}, {1, 1}, {1, 0}})
end)

describe("once the allowance is spent", function()
  before_each(function()
    for _ = 1, 3 do request() end
  end)

  test("says how long to wait", function()
    expect(request()).to_equal({0, 1000})
    clock.advance(999)
    expect(request()).to_equal({0, 1})
    clock.advance(1)
    expect(request()).to_equal({1, 0})
  end)

  test("still allows somebody else", function()
    expect(request("bob")).to_equal({1, 2})
  end)

  test("leaves no key behind after a period", function()
    clock.advance(3000)
    expect(keyspace()).to_equal({})
  end)
end)

test("holds a client that never stops to the rate", function()
  local allowed = 0
  for _ = 1, 600 do
    allowed = allowed + request()[1]
    clock.advance(100)
  end
  expect(allowed).to_be_between(60, 63)
end)

test("refuses a limit that makes no sense", function()
  expect(rate_limit, {"ann"}, {0, 1000}).to_fail("at least 1")
  expect(rate_limit, {"ann"}, {5}).to_fail("at least 1")
end)
