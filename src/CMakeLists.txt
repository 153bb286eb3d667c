find_package(TBB REQUIRED)

# A module is a static library of all the sources in its folder. Tests link the ones they look into.
function(sunder_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;SOURCES")
  if(NOT module_SOURCES)
    file(GLOB module_SOURCES CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.cu)
  endif()
  add_library(sunder_${name} STATIC ${module_SOURCES})
  target_link_libraries(sunder_${name} PUBLIC sunder_base ${module_USES})
endfunction()

add_library(sunder_base INTERFACE)
target_include_directories(sunder_base INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sunder_base INTERFACE TBB::tbb)

sunder_module(plan)
sunder_module(sparse)
sunder_module(comm)
sunder_module(order USES sunder_sparse)
sunder_module(scale USES sunder_sparse)
sunder_module(symbolic USES sunder_sparse)
file(GLOB structure_sources CONFIGURE_DEPENDS engine/structure*.cpp)
sunder_module(structure SOURCES ${structure_sources} USES sunder_order sunder_scale sunder_symbolic)

find_package(ZLIB REQUIRED)
sunder_module(io USES ZLIB::ZLIB)

sunder_module(cpu USES sunder_plan)
# The vector kernels write a·b + c and count on one instruction.
target_compile_options(sunder_cpu PRIVATE -ffp-contract=fast -fno-math-errno)
# GCC fuses them only from -O2 on, whatever level the rest of a release is built at.
set_source_files_properties(cpu/kernels_avx2.cpp cpu/kernels_avx512.cpp cpu/kernels_baseline.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# These must round alike. Their vectors are arguments only of functions that are always inlined.
set_source_files_properties(cpu/algebra.cpp cpu/entry_steps.cpp cpu/move_steps.cpp cpu/row_steps.cpp
  cpu/row_steps_avx512.cpp
  PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-Wno-psabi")

if(SUNDER_CUDA)
  sunder_module(cuda USES sunder_plan CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp)
list(REMOVE_ITEM engine_sources ${structure_sources})
file(GLOB c_sources CONFIGURE_DEPENDS c/*.cpp)
set_source_files_properties(${c_sources} PROPERTIES
  COMPILE_DEFINITIONS SUNDER_VERSION_TEXT="${PROJECT_VERSION}")
add_library(sunder SHARED ${engine_sources} ${c_sources})
add_library(sunder::sunder ALIAS sunder)
target_include_directories(sunder PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(sunder PUBLIC cxx_std_20)
# The engine never calls the matrix files of `io`, so that is linked whole.
target_link_libraries(sunder PRIVATE
  sunder_structure sunder_cpu sunder_comm -Wl,--whole-archive sunder_io -Wl,--no-whole-archive)
if(TARGET sunder_cuda)
  target_link_libraries(sunder PRIVATE sunder_cuda)
  target_compile_definitions(sunder PRIVATE SUNDER_WITH_CUDA)
  # cuBLAS is loaded at run time, and the toolkit may be outside the loader's path.
  set_target_properties(sunder PROPERTIES
    BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR} INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
endif()
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/engine/exports.map)
target_link_options(sunder PRIVATE LINKER:--version-script=${exports})
# Before 1.0 each minor version may change the binary interface.
set_target_properties(sunder PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${exports})
