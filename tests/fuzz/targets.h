#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

// The fuzz targets: `scripts/fuzz.sh NAME SECONDS` runs one, and a unit test replays tests/fuzz/inputs/NAME/.
// A target accepts any bytes, and throws if a property that should always hold does not.
//
// To add one, write fuzz_NAME() in this folder, give it a row here and in CMakeLists.txt, and keep a few inputs.
namespace perigee::test {

void fuzz_resp(std::string_view input);
void fuzz_config(std::string_view input);
void fuzz_acl(std::string_view input);
void fuzz_rdb(std::string_view input);
void fuzz_lua_pattern(std::string_view input);
void fuzz_cjson(std::string_view input);
void fuzz_cmsgpack(std::string_view input);
void fuzz_struct(std::string_view input);

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
};

inline constexpr FuzzTarget kFuzzTargets[] = {
    {"resp", fuzz_resp},   {"config", fuzz_config},     {"lua_pattern", fuzz_lua_pattern},
    {"cjson", fuzz_cjson}, {"cmsgpack", fuzz_cmsgpack}, {"struct", fuzz_struct},
    {"rdb", fuzz_rdb},     {"acl", fuzz_acl},
};

inline void require_property(bool holds, std::string_view description) {
  if (!holds) throw std::logic_error(std::string(description));
}

}  // namespace perigee::test
