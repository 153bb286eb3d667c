# Installs into the build folder, then builds and runs outside programs against that copy.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(outside ${CMAKE_CURRENT_BINARY_DIR}/outside)
set(outside_c ${CMAKE_CURRENT_BINARY_DIR}/outside_c)

add_test(NAME Install.StartsClean COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix} ${outside} ${outside_c})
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

find_program(SUNDER_PKG_CONFIG pkg-config)
if(SUNDER_PKG_CONFIG)
  separate_arguments(c_flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
  add_test(NAME Install.OutsideCProgramSolves
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/pkg-config.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
            ${outside_c} ${CMAKE_INSTALL_LIBDIR} ${CMAKE_C_COMPILER} ${c_flags})
  set_tests_properties(Install.OutsideCProgramSolves PROPERTIES FIXTURES_REQUIRED installed)
else()
  message(STATUS "Test of the pkg-config file: off, because pkg-config was not found")
endif()

# Never built here: they give the linters compile commands for the outside programs' sources.
add_executable(outside EXCLUDE_FROM_ALL project/main.cpp)
target_link_libraries(outside PRIVATE sunder::sunder)
add_executable(outside_program EXCLUDE_FROM_ALL program.c)
target_link_libraries(outside_program PRIVATE sunder::sunder)
