-- Stock Lua hashes every fourth byte of a 100-byte string, so most of these collide.
local before, after, strings = string.rep('a', 48), string.rep('z', 46), {}
for i = 1, tonumber(ARGV[1]) do
  strings[i] = before .. string.format('%06d', i) .. after
end
return #strings
