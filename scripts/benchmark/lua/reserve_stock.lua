local wanted = tonumber(ARGV[1])
local stock = tonumber(redis.call('GET', KEYS[1]) or '0')
if stock < wanted then
  return -1
end
local left = redis.call('DECRBY', KEYS[1], wanted)
redis.call('RPUSH', KEYS[2], ARGV[2])
return left
