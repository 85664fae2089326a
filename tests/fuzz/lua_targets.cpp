#include <memory>

#include "fuzz/targets.h"
#include "support/bare_lua.h"

namespace perigee::test {
namespace {

constexpr std::string_view kFuzzHelpers = R"lua(
  -- The input's first line, and the rest.
  function split_line(text)
    local at = text:find('\n', 1, true) or #text + 1
    return text:sub(1, at - 1), text:sub(at + 1)
  end

  function same(a, b)
    if type(a) ~= 'table' or type(b) ~= 'table' then return a == b or (a ~= a and b ~= b) end
    for key, value in pairs(a) do if not same(value, b[key]) then return false end end
    for key in pairs(b) do if a[key] == nil then return false end end
    return true
  end)lua";

std::unique_ptr<BareLua> make_fuzzing_state() {
  auto lua = std::make_unique<BareLua>();
  lua->run(kFuzzHelpers);
  lua->limit_polls(5000);
  return lua;
}

// Making a state costs more than most inputs do, so one serves them all, as it serves all of a server's scripts.
void check_in_lua(std::string_view properties, std::string_view input) {
  static const std::unique_ptr<BareLua> lua = make_fuzzing_state();
  const std::string outcome = lua->run(properties, {input});
  require_property(outcome == "nil" || outcome.ends_with(BareLua::kStopped), outcome);
}

}  // namespace

// A pattern, a replacement and a subject, one to a line. What our matcher finishes, stock Lua's finishes too.
void fuzz_lua_pattern(std::string_view input) {
  check_in_lua(R"lua(
    local pattern, rest = split_line(ARGV[1])
    local replacement, subject = split_line(rest)
    local function first_matches(gmatch) local step = gmatch(subject, pattern) return {step()}, {step()} end
    local function use(library, name, ...)
      if name == 'gmatch' then return first_matches(library.gmatch) end
      return library[name](subject, pattern, ...)
    end
    for name, third in pairs({find = #replacement - 2, match = 1, gsub = replacement, gmatch = 0}) do
      local ours = {pcall(use, string, name, third)}
      string.find('', '.')  -- Polls, so a run that was stopped ends here.
      assert(same(ours, {pcall(use, stock.string, name, third)}), name)
    end)lua",
               input);
}

// Encoding rounds numbers, but from then on nothing changes.
void fuzz_cjson(std::string_view input) {
  check_in_lua(R"lua(
    cjson.encode_invalid_numbers(true)
    cjson.decode_array_with_array_mt(#ARGV[1] % 2 == 0)
    local valid, value = pcall(cjson.decode, ARGV[1])
    if valid then
      local rounded = cjson.decode(cjson.encode(value))
      assert(same(rounded, cjson.decode(cjson.encode(rounded))))
    end
    cjson.decode_invalid_numbers(false)
    local strictly_valid, strict_value = pcall(cjson.decode, ARGV[1])
    assert(not strictly_valid or (valid and same(value, strict_value)))
    assert(cjson.decode(cjson.encode(ARGV[1])) == ARGV[1]))lua",
               input);
}

// What was unpacked survives packing, unless it is too deep to pack or has keys that cannot be compared.
void fuzz_cmsgpack(std::string_view input) {
  check_in_lua(R"lua(
    local function survives(value, depth)
      if type(value) ~= 'table' then return true end
      for key, element in pairs(value) do
        if type(key) == 'table' or not survives(element, depth + 1) then return false end
      end
      return depth < 16
    end
    pcall(cmsgpack.unpack, ARGV[1])
    local valid, offset, value = pcall(cmsgpack.unpack_one, ARGV[1])
    if valid then
      assert(offset == -1 or (offset > 0 and offset < #ARGV[1]))
      local packed = cmsgpack.pack(value)
      assert(not survives(value, 0) or same(value, cmsgpack.unpack(packed)))
    end)lua",
               input);
}

// A format on the first line, then data. The three functions agree on the size of a record.
void fuzz_struct(std::string_view input) {
  check_in_lua(R"lua(
    local format, data = split_line(ARGV[1])
    pcall(struct.unpack, format, data, data:byte() or 1)
    pcall(struct.pack, format, data, #data, data, -1e30, data)
    local fixed, size = pcall(struct.size, format)
    local values = {pcall(struct.unpack, format, data)}
    if fixed and values[1] then
      assert(values[#values] == size + 1)
      assert(#struct.pack(format, unpack(values, 2)) == size)
    end)lua",
               input);
}

}  // namespace perigee::test
