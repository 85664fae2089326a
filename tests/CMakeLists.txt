find_package(GTest REQUIRED)

# One binary: linking is the slow part of a build on a small machine.
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp fuzz/*.cpp unit/*.cpp socket/*.cpp)
add_executable(perigee_tests ${sources})
target_include_directories(perigee_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(perigee_tests SYSTEM PRIVATE ${PERIGEE_LUA_INCLUDE})
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS PERIGEE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(perigee_tests PRIVATE perigee GTest::gtest_main)
set_target_properties(perigee_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
perigee_warnings(perigee_tests)

# Optimising the tests' own code would double the build time and prove nothing.
target_compile_options(perigee_tests PRIVATE -O0 -fno-lto)

add_test(NAME perigee_tests COMMAND perigee_tests)

option(PERIGEE_BUILD_FUZZERS "Build the libFuzzer programs, as scripts/fuzz.sh does" OFF)
if(PERIGEE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
