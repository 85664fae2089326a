# Profile-guided optimisation. The build that uses a profile makes it first: it builds the layers again under training/,
# with counters, and runs scripts/training on them. GCC finds each object's counts beside the object.

function(perigee_record_profile layers)
  foreach(layer IN LISTS layers)
    target_compile_options(${layer} PRIVATE -fprofile-generate)
  endforeach()
  add_executable(perigee_trainer ${PROJECT_SOURCE_DIR}/scripts/training/trainer.cpp)
  target_include_directories(perigee_trainer PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(perigee_trainer PRIVATE perigee -fprofile-generate)
  perigee_warnings(perigee_trainer)
endfunction()

function(perigee_use_profile layers)
  set(training ${PROJECT_BINARY_DIR}/training)
  set(trainer ${training}/src/perigee_trainer)
  # The counts fit only code that was compiled in the same way.
  foreach(name CMAKE_BUILD_TYPE CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_RELEASE
               CMAKE_UNITY_BUILD CMAKE_UNITY_BUILD_BATCH_SIZE PERIGEE_WERROR)
    list(APPEND same_settings "-D${name}=${${name}}")
  endforeach()
  include(ExternalProject)
  ExternalProject_Add(perigee_training SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${training}
                      CMAKE_ARGS ${same_settings} -DPERIGEE_PROFILE=record -DPERIGEE_BUILD_SERVER=OFF
                                 -DPERIGEE_BUILD_TESTS=OFF -DPERIGEE_INSTALL=OFF
                      BUILD_ALWAYS ON BUILD_BYPRODUCTS ${trainer} INSTALL_COMMAND "" USES_TERMINAL_BUILD ON)

  # Every source includes this empty file, and so is compiled again for a new profile.
  set(stamp ${PROJECT_BINARY_DIR}/profile_stamp.h)
  file(GLOB workload CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/training/*)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${trainer} ${workload} COMMENT "Recording a profile" VERBATIM
                     COMMAND find src -name *.gcda -delete
                     COMMAND ${trainer} ${PROJECT_SOURCE_DIR}/scripts/training
                     COMMAND find src -name *.gcda -exec cp --parents -t ${PROJECT_BINARY_DIR} {} +
                     COMMAND touch ${stamp}
                     WORKING_DIRECTORY ${training})
  add_custom_target(perigee_profile DEPENDS ${stamp})
  add_dependencies(perigee_profile perigee_training)

  foreach(layer IN LISTS layers)
    add_dependencies(${layer} perigee_profile)
    # The training build has given the warnings. Here they would vary with the counts.
    target_compile_options(${layer} PRIVATE -fprofile-use -fprofile-partial-training -fprofile-correction -w
                                            --include=${stamp})
  endforeach()
endfunction()
