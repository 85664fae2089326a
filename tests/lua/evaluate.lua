-- Evaluates the Lua expression in ARGV[1], and returns its results, or its error, as one line of printable text.
local function show(value)
  if type(value) ~= 'string' then return type(value) == 'table' and 'table' or tostring(value) end
  return "'" .. value:gsub('[^ -~]', function(byte) return string.format('\\%03d', byte:byte()) end) .. "'"
end

local function describe(succeeded, ...)
  local shown = {}
  for i = 1, select('#', ...) do shown[i] = show((select(i, ...))) end
  return (succeeded and '' or 'error ') .. (#shown > 0 and table.concat(shown, ', ') or 'nothing')
end

-- `json` is a cjson whose settings a case may change.
local case = assert(loadstring('local json = cjson.new() return ' .. ARGV[1], '=case'))
return describe(pcall(case))
