# Installs into the build folder, then builds and runs an outside project against that copy.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(outside ${CMAKE_CURRENT_BINARY_DIR}/outside)

add_test(NAME Install.StartsClean COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix} ${outside})
add_test(NAME Install.Installs COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME Install.OutsideProjectSolves
  COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/project ${outside}
          --build-generator ${CMAKE_GENERATOR}
          --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                          "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}"
          --test-command outside)
add_test(NAME Install.CommandRuns COMMAND ${prefix}/${CMAKE_INSTALL_BINDIR}/sunder --version)

set_tests_properties(Install.StartsClean PROPERTIES FIXTURES_SETUP clean)
set_tests_properties(Install.Installs PROPERTIES FIXTURES_REQUIRED clean FIXTURES_SETUP installed)
set_tests_properties(Install.OutsideProjectSolves Install.CommandRuns PROPERTIES FIXTURES_REQUIRED installed)

# Never built here: it gives the linters a compile command for the outside project's source.
add_executable(outside EXCLUDE_FROM_ALL project/main.cpp)
target_link_libraries(outside PRIVATE sunder::sunder)
