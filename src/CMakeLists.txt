perigee_layer(base LIBRARIES fmt::fmt spdlog::spdlog OpenSSL::Crypto Threads::Threads)
perigee_layer(resp LAYERS base)
perigee_layer(types LAYERS base)
perigee_layer(store LAYERS types resp)
perigee_layer(engine LAYERS store)
perigee_layer(commands LAYERS engine)
perigee_layer(script LAYERS commands LIBRARIES ${PERIGEE_LUA_LIBRARY})
perigee_layer(persist LAYERS commands LIBRARIES ${PERIGEE_LZF_LIBRARY})
perigee_layer(replication LAYERS persist)
perigee_layer(server LAYERS script replication LIBRARIES OpenSSL::SSL)

target_compile_definitions(perigee_base PRIVATE PERIGEE_VERSION="${PROJECT_VERSION}")
target_include_directories(perigee_script SYSTEM PRIVATE ${PERIGEE_LUA_INCLUDE})

# The test framework is written in Lua. Each file becomes a string literal to include.
file(GLOB framework CONFIGURE_DEPENDS script/workbench/testing/*.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${framework})
foreach(path IN LISTS framework)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"lua(@text@)lua\"" @ONLY)
endforeach()
target_include_directories(perigee_script PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

get_property(layers GLOBAL PROPERTY PERIGEE_LAYERS)
get_property(libraries GLOBAL PROPERTY PERIGEE_LIBRARIES)
list(TRANSFORM layers REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
if(PERIGEE_LTO)
  # Optimised across layers once, into ordinary code: the server, the tests and any host's compiler link the same object.
  # Split into partitions, this step crashes GCC 12.
  foreach(layer IN LISTS layers)
    target_compile_options(${layer} PRIVATE -flto)
  endforeach()
  add_custom_command(OUTPUT perigee.o
                     COMMAND ${CMAKE_CXX_COMPILER} -r -w -flto -flto-partition=none -flinker-output=nolto-rel
                             ${objects} -o perigee.o
                     DEPENDS ${layers} ${objects} COMMAND_EXPAND_LISTS COMMENT "Optimising across layers")
  set(objects ${CMAKE_CURRENT_BINARY_DIR}/perigee.o)
endif()
add_library(perigee STATIC ${objects})
set_target_properties(perigee PROPERTIES LINKER_LANGUAGE CXX)
add_library(perigee::perigee ALIAS perigee)
target_include_directories(perigee PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(perigee PUBLIC cxx_std_20)
target_link_libraries(perigee PRIVATE ${libraries})

if(PERIGEE_PROFILE STREQUAL "record")
  perigee_record_profile("${layers}")
elseif(PERIGEE_PROFILE STREQUAL "use")
  perigee_use_profile("${layers}")
endif()

if(PERIGEE_BUILD_SERVER)
  file(GLOB sources CONFIGURE_DEPENDS app/*.cpp)
  add_executable(perigee_server_main ${sources})
  target_include_directories(perigee_server_main PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(perigee_server_main PRIVATE perigee)
  set_target_properties(perigee_server_main PROPERTIES OUTPUT_NAME perigee RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  perigee_warnings(perigee_server_main)

  # Only the executable chooses an allocator. The library uses its host's.
  if(PERIGEE_MIMALLOC)
    find_library(PERIGEE_MIMALLOC_LIBRARY mimalloc REQUIRED)
    target_link_libraries(perigee_server_main PRIVATE -Wl,--push-state,--no-as-needed ${PERIGEE_MIMALLOC_LIBRARY}
                                                      -Wl,--pop-state)
  endif()
endif()
