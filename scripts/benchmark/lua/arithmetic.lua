local state, inside = 1, 0
for _ = 1, tonumber(ARGV[1]) do
  state = (state * 75 + 74) % 65537
  local x = state / 65537
  if math.floor(x * x + (1 - x) * (1 - x)) <= 1 then
    inside = inside + 1
  end
end
return inside
