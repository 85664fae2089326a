local reply = redis.call('ZRANGE', KEYS[1], 0, 49, 'WITHSCORES')
local total = 0
for i = 2, #reply, 2 do
  total = total + tonumber(reply[i])
end
return total
