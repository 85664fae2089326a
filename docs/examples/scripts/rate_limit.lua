#!lua name=rate-limit
-- A rate limiter that allows a burst, and then refills evenly. It keeps one number: when the allowance will be full.
-- KEYS: the limiter. ARGV: how many requests a period allows, and the period in milliseconds.
-- Returns {1, requests left} if this one is allowed, or else {0, milliseconds until one will be}.
local limit, period_ms = tonumber(ARGV[1]), tonumber(ARGV[2])
if not (limit and period_ms and limit >= 1 and limit % 1 == 0 and period_ms >= 1) then
  return redis.error_reply("ERR give a limit and a period in milliseconds, both at least 1")
end

-- Whole microseconds keep the arithmetic exact.
local time = redis.call("TIME")
local now = time[1] * 1e6 + time[2]
local cost = math.ceil(period_ms * 1000 / limit)
local full_at = math.max(tonumber(redis.call("GET", KEYS[1])) or 0, now) + cost
local spare = now + limit * cost - full_at
if spare < 0 then
  return {0, math.ceil(-spare / 1000)}
end
redis.call("SET", KEYS[1], full_at, "PX", math.ceil((full_at - now) / 1000))
return {1, math.floor(spare / cost)}
