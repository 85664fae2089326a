include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(OpenSSL)
find_dependency(fmt)
find_dependency(spdlog)

include(${CMAKE_CURRENT_LIST_DIR}/perigee-targets.cmake)
