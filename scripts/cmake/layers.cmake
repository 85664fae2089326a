function(perigee_warnings target)
  # Command rows leave most fields at their defaults.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<BOOL:${PERIGEE_WERROR}>:-Werror>)
  # After inlining, GCC 12 raises these for branches that cannot be reached. The sanitizer build checks the same things.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE "$<$<NOT:$<CONFIG:Debug>>:-Wno-array-bounds;-Wno-restrict>"
                                             "$<$<NOT:$<CONFIG:Debug>>:-Wno-stringop-overflow;-Wno-stringop-overread>")
  endif()
endfunction()

# Builds the sources under src/<name> as perigee_<name>, on top of the layers and libraries given.
function(perigee_layer name)
  cmake_parse_arguments(ARG "" "" "LAYERS;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  list(TRANSFORM ARG_LAYERS PREPEND perigee_)
  add_library(perigee_${name} OBJECT ${sources})
  target_include_directories(perigee_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(perigee_${name} PUBLIC ${ARG_LAYERS} ${ARG_LIBRARIES})
  # Unless the builder says otherwise: a project that embeds Perigee then compiles it several times faster.
  if(NOT DEFINED CMAKE_UNITY_BUILD AND NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(perigee_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  endif()
  perigee_warnings(perigee_${name})
  set_property(GLOBAL APPEND PROPERTY PERIGEE_LAYERS perigee_${name})
  set_property(GLOBAL APPEND PROPERTY PERIGEE_LIBRARIES ${ARG_LIBRARIES})
endfunction()
