#!lua name=lock
-- A lock with a lease. Only its owner can extend or release it. Each new holder gets a higher fencing token: send that
-- with every write to the guarded resource, which can then refuse a holder whose lease has run out unnoticed.

local function is_owner(keys, args)
  return redis.call("HGET", keys[1], "owner") == args[1]
end

-- KEYS: the lock, and its counter of tokens. ARGV: a name unique to the caller, and the lease in milliseconds.
-- Returns the token, or null if somebody else has the lock. For its owner, this extends the lease.
redis.register_function("lock_acquire", function(keys, args)
  if not (args[2] and args[2]:find("^[1-9]%d*$")) then
    return redis.error_reply("ERR give an owner, and a lease in milliseconds")
  end
  -- No error may leave a lock without a lease.
  redis.rollback_on_error()
  if redis.call("EXISTS", keys[1]) == 0 then
    redis.call("HSET", keys[1], "owner", args[1], "token", redis.call("INCR", keys[2]))
  elseif not is_owner(keys, args) then
    return false
  end
  redis.call("PEXPIRE", keys[1], args[2])
  return tonumber(redis.call("HGET", keys[1], "token"))
end)

-- KEYS: the lock. ARGV: the caller's name. Returns 1, or 0 if the caller did not have the lock.
-- Those who are waiting can subscribe to the channel of the lock's name.
redis.register_function("lock_release", function(keys, args)
  if not is_owner(keys, args) then
    return 0
  end
  redis.call("PUBLISH", keys[1], "released")
  return redis.call("DEL", keys[1])
end)
