cmake_minimum_required(VERSION 3.25)
project(rate_limit_example LANGUAGES CXX)

# Uses an installed Perigee, or builds it from a git repository if -DPERIGEE_GIT=URL is given.
if(PERIGEE_GIT)
  set(PERIGEE_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
  include(FetchContent)
  FetchContent_Declare(perigee GIT_REPOSITORY ${PERIGEE_GIT} GIT_TAG ${PERIGEE_GIT_TAG})
  FetchContent_MakeAvailable(perigee)
else()
  find_package(perigee REQUIRED)
endif()
find_package(GTest REQUIRED)

add_executable(rate_limit_test rate_limit_test.cpp)
target_link_libraries(rate_limit_test PRIVATE perigee::perigee GTest::gtest_main)
