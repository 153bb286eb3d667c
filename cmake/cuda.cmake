if(SUNDER_CUDA STREQUAL "AUTO")
  find_package(CUDAToolkit 12 QUIET)
  if(NOT CUDAToolkit_FOUND)
    message(STATUS "GPU back end: off, because no CUDA toolkit 12 or later was found")
    set(SUNDER_CUDA OFF)
    return()
  endif()
endif()
find_package(CUDAToolkit 12 REQUIRED)
message(STATUS "GPU back end: on, with CUDA ${CUDAToolkit_VERSION}")
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()

# Machine code for Turing, Ampere and Hopper. Later cards compile Ampere's PTX, because Hopper's
# counts on fast double precision.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80 90-real)
endif()
enable_language(CUDA)
# CMake knows this flag only from 3.25.2, which is newer than Debian 12's.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
# The static runtime loads the driver at the first CUDA call, so the library runs without one.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--expt-relaxed-constexpr>")
