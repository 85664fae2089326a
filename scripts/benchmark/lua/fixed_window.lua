local limit = tonumber(ARGV[1])
local used = redis.call('INCR', KEYS[1])
if used == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
local reset = redis.call('PTTL', KEYS[1])
if used > limit then
  return {0, 0, reset}
end
return {1, limit - used, reset}
