# The library, its headers, the command, and the packages for CMake and pkg-config.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS sunder EXPORT sunder INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sunder TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(SUNDER_PROGRAMS)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(sunder-cli PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
  install(TARGETS sunder-cli)
endif()

# The shared library keeps its dependencies to itself, so the exported target is the whole package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sunder)
install(EXPORT sunder NAMESPACE sunder:: FILE sunderConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(sunderConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sunderConfigVersion.cmake DESTINATION ${package_folder})

# Its paths start from the file's own folder, so the installed tree can be moved.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/sunder.pc.in sunder.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sunder.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
