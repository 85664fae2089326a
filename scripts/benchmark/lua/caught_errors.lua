local caught = 0
for _ = 1, tonumber(ARGV[1]) do
  if not pcall(error, 'expected') then
    caught = caught + 1
  end
end
return caught
