local call = redis.call
local function emit(kind, id)
  call('XADD', KEYS[2], 'MAXLEN', '~', 1000, '*', 'kind', kind, 'id', id)
end
local id = call('INCR', KEYS[1] .. ':last')
local key = KEYS[1] .. ':' .. id % 5000
local task = cjson.decode(ARGV[1])
task.due = tonumber(call('TIME')[1]) + task.delay
call('HSET', key, 'body', cjson.encode(task), 'tags', cmsgpack.pack(task.tags, {retries = 3, rate = 0.5}))
call('ZADD', KEYS[1] .. ':due', task.due, key)
call('LPUSH', KEYS[1], key)
emit('queued', id)
local taken = call('RPOP', KEYS[1])
local tags, options = cmsgpack.unpack(call('HMGET', taken, 'tags', 'body')[1])
call('ZREM', KEYS[1] .. ':due', taken)
table.sort(tags)
return {string.format('%s/%d/%.2f', table.concat(tags, ','), id, options.rate), tostring(task.due),
  taken:match('^(%a+):(%d+)$'), (task.path:gsub('/', '_')), call('HGETALL', taken)}
