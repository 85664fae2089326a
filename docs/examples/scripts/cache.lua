#!lua name=cache
-- A compare-and-fetch cache. A client that keeps its own copy of a value sends that copy's tag, and gets the value
-- only if it has changed. The tag is a digest of the value, so it stays true if the entry expires and comes back.

-- KEYS: the entry. ARGV: the value, and its time to live in milliseconds. Returns the tag.
redis.register_function("cache_put", function(keys, args)
  local value, ttl = args[1], args[2]
  if not (ttl and ttl:find("^[1-9]%d*$")) then
    return redis.error_reply("ERR give a value, and a time to live in milliseconds")
  end
  redis.rollback_on_error()
  local tag = redis.sha1hex(value)
  redis.call("HSET", keys[1], "tag", tag, "value", value)
  redis.call("PEXPIRE", keys[1], ttl)
  return tag
end)

-- KEYS: the entry. ARGV: the tag of the client's copy, if it has one.
-- Returns null for a miss, {tag} if the copy is current, or else {tag, value}.
local function fetch(keys, args)
  local tag = redis.call("HGET", keys[1], "tag")
  if not tag then
    return false
  elseif tag == args[1] then
    return {tag}
  end
  return {tag, redis.call("HGET", keys[1], "value")}
end

redis.register_function({function_name = "cache_fetch", callback = fetch, flags = {"no-writes"}})
