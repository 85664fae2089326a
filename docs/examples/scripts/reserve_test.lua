local reserve = script("reserve.lua")

before_each(function()
  redis.call("MSET", "tea", 5, "jam", 1)
end)

test("takes the stock, and announces the order", function()
  expect(reserve({"order:1", "tea", "jam"}, {2, 1})).to_equal(1)
  expect(keyspace()).to_equal({tea = "3", jam = "0", ["order:1"] = {tea = "2", jam = "1"}})
  expect(published("orders")).to_equal({"order:1"})
end)

test("takes nothing if one item is short", function()
  expect(reserve, {"order:1", "tea", "jam"}, {2, 2}).to_fail("SOLDOUT jam")
  expect(keyspace()).to_equal({tea = "5", jam = "1"})
  expect(published()).to_equal({})
end)

test("cannot oversell an item that is listed twice", function()
  expect(reserve, {"order:1", "tea", "tea"}, {3, 3}).to_fail("SOLDOUT tea")
end)

test("an unknown item is sold out, and is not created", function()
  expect(reserve, {"order:1", "cake"}, {1}).to_fail("SOLDOUT cake")
  expect(keyspace("cake")).to_equal({})
end)

test("an order that is sent again takes no more", function()
  reserve({"order:1", "tea"}, {2})
  expect(reserve({"order:1", "tea"}, {2})).to_equal(0)
  expect(redis.call("GET", "tea")).to_equal("3")
end)

test("needs a quantity for each item", function()
  expect(reserve, {"order:1", "tea", "jam"}, {1}).to_fail("a quantity for each")
end)

for _, quantity in ipairs({0, -1, 1.5, "many"}) do
  test("refuses the quantity " .. quantity, function()
    expect(reserve, {"order:1", "tea"}, {quantity}).to_fail("a whole number above zero")
  end)
end
