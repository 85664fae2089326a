# What `cmake --install` and CPack deliver: the library with its CMake package, and the server.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_files ${PROJECT_SOURCE_DIR}/scripts/package)
set(cmake_destination ${CMAKE_INSTALL_LIBDIR}/cmake/perigee)

install(TARGETS perigee EXPORT perigee-targets COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/perigee TYPE INCLUDE COMPONENT library)
install(EXPORT perigee-targets NAMESPACE perigee:: DESTINATION ${cmake_destination} COMPONENT library)
write_basic_package_version_file(perigee-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${package_files}/perigee-config.cmake ${PROJECT_BINARY_DIR}/perigee-config-version.cmake
        DESTINATION ${cmake_destination} COMPONENT library)

if(NOT PERIGEE_BUILD_SERVER)
  return()
endif()

install(TARGETS perigee_server_main COMPONENT server)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT server)

# These name absolute paths, so only the .deb gets them.
install(FILES ${package_files}/perigee.conf DESTINATION /etc/perigee COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${package_files}/perigee.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Perigee authors")
set(CPACK_PACKAGE_DESCRIPTION "An in-memory server that speaks Redis's protocol and runs its Lua scripts unchanged.")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL server service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${package_files}/conffiles ${package_files}/postinst ${package_files}/prerm)
include(CPack)
