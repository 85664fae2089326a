local parts = {}
for name, value in string.gmatch(ARGV[1], '(%w+)=(%w+)') do
  parts[#parts + 1] = string.format('%s:%s:%d', name:upper(), value:sub(1, 3), #value)
end
local line = table.concat(parts, ' ')
return {(line:gsub('%s+', '_')), line:find('TEAM', 1, true), line:match('ROLE:(%a+)')}
