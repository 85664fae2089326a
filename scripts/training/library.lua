#!lua name=training
redis.register_function('best', function(keys, args)
  redis.call('ZINCRBY', keys[1], 0.25, args[1])
  local ranking, sum = redis.call('ZRANGE', keys[1], 0, 9, 'REV', 'WITHSCORES'), 0
  for i = 1, #ranking, 2 do
    sum = sum + tonumber(ranking[i + 1])
  end
  return {ranking[1], tostring(sum)}
end)

redis.register_function('tag', function(keys, args)
  if redis.call('SISMEMBER', keys[1], args[1]) == 1 then
    return redis.call('SREM', keys[1], args[1])
  end
  return redis.call('SADD', keys[1], args[1])
end)
