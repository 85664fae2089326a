local options = {name = ARGV[1], attempts = tonumber(ARGV[2]), backoff = {delay = 1000}, sizes = {25, 64}}
redis.call('HSET', KEYS[1], 'options', cmsgpack.pack(options), 'state', 'waiting')
local stored = cmsgpack.unpack(redis.call('HGET', KEYS[1], 'options'))
return stored.attempts + stored.backoff.delay + stored.sizes[1] + stored.sizes[2]
