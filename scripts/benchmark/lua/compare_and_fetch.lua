local version = redis.call('HGET', KEYS[1], 'version')
if version == ARGV[1] then
  return {version}
end
return {version, redis.call('HGET', KEYS[1], 'body')}
