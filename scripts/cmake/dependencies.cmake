# Everything comes from the system's packages; nothing is downloaded or vendored.
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_path(PERIGEE_ASIO_INCLUDE asio.hpp REQUIRED)
find_path(PERIGEE_XXHASH_INCLUDE xxhash.h REQUIRED)
find_path(PERIGEE_FAST_FLOAT_INCLUDE fast_float/fast_float.h REQUIRED)
find_library(PERIGEE_LZF_LIBRARY lzf REQUIRED)

# The C++ build of Lua raises errors as exceptions, so destructors run. Linked statically, calls into it are direct.
find_path(PERIGEE_LUA_INCLUDE lua.hpp PATH_SUFFIXES lua5.1 REQUIRED)
find_library(PERIGEE_LUA_LIBRARY NAMES liblua5.1-c++.a lua5.1-c++ REQUIRED)
