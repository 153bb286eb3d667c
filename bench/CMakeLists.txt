find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CUDAToolkit QUIET)

add_library(sunder_bench_core STATIC
  check.cpp contenders.cpp files.cpp log.cpp measure.cpp memory.cpp results.cpp suite.cpp)
target_include_directories(sunder_bench_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(sunder_bench_core PRIVATE SUNDER_VERSION="${PROJECT_VERSION}")
target_link_libraries(sunder_bench_core PUBLIC sunder PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
if(CUDAToolkit_FOUND)
  target_compile_definitions(sunder_bench_core PRIVATE SUNDER_BENCH_CUDA)
  target_link_libraries(sunder_bench_core PRIVATE CUDA::cudart_static)
endif()

add_executable(sunder-bench main.cpp)
target_link_libraries(sunder-bench PRIVATE sunder_bench_core CLI11::CLI11)

# A peer is a plug-in, so that the benchmark also runs where the peer's libraries are missing.
function(sunder_bench_peer name headers library)
  add_library(sunder_bench_${name} MODULE peers/${name}.cpp)
  target_include_directories(sunder_bench_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(sunder_bench_${name} SYSTEM PRIVATE ${headers})
  target_link_libraries(sunder_bench_${name} PRIVATE ${library} ${CMAKE_DL_LIBS})
  add_dependencies(sunder-bench sunder_bench_${name})
  message(STATUS "Benchmark peer: ${library}")
endfunction()

find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
find_library(CHOLMOD_LIBRARY cholmod)
if(CHOLMOD_INCLUDE_DIR AND CHOLMOD_LIBRARY)
  sunder_bench_peer(cholmod ${CHOLMOD_INCLUDE_DIR} ${CHOLMOD_LIBRARY})
endif()

set(CUDSS_ROOT "" CACHE PATH "The folder that holds cuDSS 1.0's include and lib")
find_path(CUDSS_INCLUDE_DIR cudss.h HINTS ${CUDSS_ROOT}/include)
find_library(CUDSS_LIBRARY libcudss.so.1 HINTS ${CUDSS_ROOT}/lib)
if(CUDAToolkit_FOUND AND CUDSS_INCLUDE_DIR AND CUDSS_LIBRARY)
  sunder_bench_peer(cudss "${CUDSS_INCLUDE_DIR};${CUDAToolkit_INCLUDE_DIRS}" ${CUDSS_LIBRARY})
endif()
