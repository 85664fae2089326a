#!lua name=reserve
-- Reserves stock for an order: all of its items, or none. Sending an order again reserves nothing more.
-- KEYS: the order's hash, then each item's counter. ARGV: each item's quantity.
-- Returns 1, or 0 if the order was reserved before.
redis.rollback_on_error()
if #KEYS < 2 or #ARGV ~= #KEYS - 1 then
  return redis.error_reply("ERR give an order, its items, and a quantity for each")
end
if redis.call("EXISTS", KEYS[1]) == 1 then
  return 0
end
for index, quantity in ipairs(ARGV) do
  local item = KEYS[index + 1]
  if not quantity:find("^[1-9]%d*$") then
    return redis.error_reply("ERR a quantity must be a whole number above zero")
  end
  if redis.call("DECRBY", item, quantity) < 0 then
    return redis.error_reply("SOLDOUT " .. item)
  end
  redis.call("HINCRBY", KEYS[1], item, quantity)
end
redis.call("PUBLISH", "orders", KEYS[1])
return 1
