add_executable(load_seeds EXCLUDE_FROM_ALL load_seeds.cpp)
target_link_libraries(load_seeds PRIVATE sunder)

# Only a sanitized build can link these. In any other they give the linters their compile commands.
find_package(ZLIB REQUIRED)
foreach(fuzzer read_fuzzer load_fuzzer)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${fuzzer}.cpp)
  target_link_libraries(${fuzzer} PRIVATE sunder ZLIB::ZLIB)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
