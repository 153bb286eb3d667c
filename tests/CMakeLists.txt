find_package(GTest REQUIRED)
include(GoogleTest)

# One test program from all the sources in a folder.
function(sunder_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(test_${folder} PRIVATE GTest::gtest_main ${ARGN})
  gtest_discover_tests(test_${folder} DISCOVERY_MODE PRE_TEST)
endfunction()
sunder_tests(analysis sunder_structure)
