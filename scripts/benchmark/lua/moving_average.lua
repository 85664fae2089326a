local sample, weight = tonumber(ARGV[1]), tonumber(ARGV[2])
local average = tonumber(redis.call('HGET', KEYS[1], 'average')) or sample
average = average + (sample - average) * weight
redis.call('HSET', KEYS[1], 'average', average)
local total = redis.call('HINCRBYFLOAT', KEYS[1], 'total', sample)
return {tostring(average), total, string.format('%.3f', average)}
