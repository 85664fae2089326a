local count = tonumber(ARGV[1])
local records, by_id = {}, {}
for i = 1, count do
  table.insert(records, {id = i, rank = (i * 37) % count})
end
table.sort(records, function(a, b) return a.rank < b.rank end)
for _, record in ipairs(records) do
  by_id[record.id] = record
end
local total = 0
for id in pairs(by_id) do
  total = total + id
end
return total
