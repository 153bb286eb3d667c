# AddressSanitizer and UndefinedBehaviorSanitizer, and for FUZZ the counters that guide libFuzzer.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR SUNDER_CUDA)
  message(FATAL_ERROR "SUNDER_SANITIZE needs Clang and -DSUNDER_CUDA=OFF; scripts/sanitize.sh sets both")
endif()
add_link_options(-fsanitize=address,undefined)
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -gline-tables-only)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# Later versions of Clang warn of what libstdc++ 12 does in its own headers.
add_compile_options(-Wno-deprecated-declarations)

if(SUNDER_SANITIZE STREQUAL "FUZZ")
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)
endif()

# Called once the targets exist. All else is unoptimized, which compiles in a fraction of the time.
function(sunder_tune_sanitized_build)
  if(SUNDER_TESTS)
    # The dense reference computations would take most of the time.
    target_compile_options(sunder_test_support PRIVATE -fno-sanitize=all)
  endif()
  if(SUNDER_SANITIZE STREQUAL "FUZZ")
    # libFuzzer learns words and numbers from the parsers' comparisons. Elsewhere they only cost time.
    target_compile_options(sunder_io PRIVATE -O1 -fsanitize-coverage=trace-cmp)
    file(GLOB loader src/engine/saved_*.cpp)
    set_property(SOURCE ${loader} DIRECTORY src APPEND PROPERTY COMPILE_OPTIONS -fsanitize-coverage=trace-cmp)
  endif()
endfunction()
