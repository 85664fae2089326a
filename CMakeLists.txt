cmake_minimum_required(VERSION 3.25)
project(perigee VERSION 0.1.0 DESCRIPTION "A Redis-compatible server built for Lua scripts" LANGUAGES CXX)

option(PERIGEE_BUILD_SERVER "Build the perigee executable" ${PROJECT_IS_TOP_LEVEL})
option(PERIGEE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PERIGEE_INSTALL "Add install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(PERIGEE_WERROR "Treat compiler warnings as errors" OFF)
option(PERIGEE_MIMALLOC "Give the executable mimalloc as its allocator" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/layers.cmake)

add_subdirectory(src)
if(PERIGEE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PERIGEE_INSTALL)
  include(scripts/cmake/packaging.cmake)
endif()
