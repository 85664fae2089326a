# A libFuzzer program for each target, built by scripts/fuzz.sh with Clang.

# perigee_fuzzers(NAMES targets... SOURCES globs... [LIBRARIES libraries...]). Globs start at the project's root, and
# name only what the targets need beyond the base layer.
function(perigee_fuzzers)
  cmake_parse_arguments(ARG "" "" "NAMES;SOURCES;LIBRARIES" ${ARGN})
  list(TRANSFORM ARG_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  list(GET ARG_NAMES 0 first)
  set(code fuzz_${first}_code)
  add_library(${code} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${code} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(${code} SYSTEM PRIVATE ${PERIGEE_LUA_INCLUDE})
  target_link_libraries(${code} PUBLIC perigee_base ${ARG_LIBRARIES})
  foreach(name ${ARG_NAMES})
    configure_file(main.cpp.in ${name}_main.cpp @ONLY)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}_main.cpp)
    target_link_libraries(fuzz_${name} PRIVATE ${code})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endfunction()

perigee_fuzzers(NAMES resp SOURCES tests/fuzz/resp_target.cpp src/resp/request_parser.cpp)
perigee_fuzzers(NAMES config
                SOURCES tests/fuzz/config_target.cpp src/engine/config_file.cpp src/engine/settings.cpp
                        src/engine/text_file.cpp)
perigee_fuzzers(NAMES acl
                SOURCES tests/fuzz/acl_target.cpp src/engine/acl/categories.cpp src/engine/acl/selector.cpp
                        src/engine/acl/user.cpp src/engine/command.cpp src/engine/command_table.cpp)
perigee_fuzzers(NAMES lua_pattern cjson cmsgpack struct
                SOURCES tests/fuzz/lua_targets.cpp tests/support/bare_lua.cpp src/script/lib/*.cpp
                LIBRARIES ${PERIGEE_LUA_LIBRARY})
perigee_fuzzers(NAMES rdb
                SOURCES tests/fuzz/rdb_target.cpp src/types/*.cpp src/store/*.cpp src/persist/rdb/*.cpp
                LIBRARIES ${PERIGEE_LZF_LIBRARY})
