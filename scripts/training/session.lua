local user = redis.call('HGET', KEYS[1], 'user')
if not user then
  redis.call('HSET', KEYS[1], 'user', ARGV[1], 'visits', 0)
  redis.call('EXPIRE', KEYS[1], ARGV[2])
end
local visits = redis.call('HINCRBY', KEYS[1], 'visits', 1)
if visits > tonumber(ARGV[2]) then
  return redis.call('DEL', KEYS[1])
end
return {user or ARGV[1], visits, redis.call('TTL', KEYS[1])}
