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
sunder_tests(io sunder_io)

# The tests of programs and scripts run them from Python.
find_package(Python3 3.10 REQUIRED)
function(sunder_python_tests name folder)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

sunder_python_tests(Scripts scripts)
if(SUNDER_PROGRAMS)
  sunder_python_tests(Command cli SUNDER_COMMAND=$<TARGET_FILE:sunder-cli>)
  sunder_tests(bench sunder_bench_core)
  add_test(NAME Bench.Runs COMMAND sunder-bench tiny5 --columns 1,40 --settings all --budget 0)
  add_test(NAME Example.CantileverAgreesWithBeamTheory COMMAND cantilever)
  add_subdirectory(install)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(sunder_test_support STATIC ${support_sources})
target_include_directories(sunder_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_options(sunder_test_support PRIVATE -O2)
sunder_tests(solver sunder sunder_test_support)
# The arithmetic is in the two libraries; optimizing the bodies would only slow the build.
target_compile_options(test_solver PRIVATE -O0)

sunder_tests(plan sunder_plan sunder_structure)
if(SUNDER_CUDA)
  sunder_tests(cuda sunder sunder_cuda sunder_structure sunder_test_support)
  target_compile_options(test_cuda PRIVATE -O0)
endif()
