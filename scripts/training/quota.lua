local key, allowance = KEYS[1], tonumber(ARGV[1])
local spent = tonumber(redis.call('GET', key)) or 0
if spent == 0 then
  redis.call('SET', key, 1, 'EX', 600)
  return allowance
end
return allowance - redis.call('INCRBY', key, ARGV[2])
