local lock = library("lock.lua")

local function acquire(owner, lease)
  return lock.lock_acquire({"door", "door:tokens"}, {owner, lease or 1000})
end

local function release(owner)
  return lock.lock_release({"door"}, {owner})
end

describe("while Ann has the lock", function()
  before_each(function()
    expect(acquire("ann")).to_equal(1)
  end)

  test("Bob can neither take nor release it", function()
    expect(acquire("bob")).to_equal(false)
    expect(release("bob")).to_equal(0)
    expect(keyspace("door")).to_equal({door = {owner = "ann", token = "1"}})
  end)

  test("she can extend her lease, and keeps her token", function()
    clock.advance(900)
    expect(acquire("ann")).to_equal(1)
    expect(redis.call("PTTL", "door")).to_equal(1000)
  end)

  test("releasing it tells those who wait", function()
    expect(release("ann")).to_equal(1)
    expect(published("door")).to_equal({"released"})
    expect(acquire("bob")).to_equal(2)
  end)

  test("if her lease runs out, she cannot release Bob's", function()
    clock.advance(1000)
    expect(acquire("bob")).to_equal(2)
    expect(release("ann")).to_equal(0)
  end)
end)

test("a bad lease leaves no lock", function()
  expect(acquire, "ann", 0).to_fail("a lease in milliseconds")
  expect(acquire, "ann", ("9"):rep(30)).to_fail("out of range")
  expect(keyspace()).to_equal({})
end)
