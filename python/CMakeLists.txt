# The extension module sunder._core.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are compiled here too.
add_compile_options(-Wno-shadow)
file(GLOB sources CONFIGURE_DEPENDS extension/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE sunder::sunder)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(_core PRIVATE SUNDER_VERSION="${PROJECT_VERSION}")

if(NOT SKBUILD)
  # For an editable install, which uses the library where it was built.
  set_target_properties(_core PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/sunder BUILD_RPATH_USE_ORIGIN OFF)
  return()
endif()

# A wheel holds no links, so the library's file takes the name that the loader asks for. cuBLAS is
# looked for in NVIDIA's packages for CUDA 12 and 13, then in the toolkit.
get_target_property(loader_version sunder SOVERSION)
set_target_properties(sunder PROPERTIES VERSION ${loader_version} INSTALL_RPATH
  "$ORIGIN;$ORIGIN/../nvidia/cublas/lib;$ORIGIN/../nvidia/cu13/lib;${CUDAToolkit_LIBRARY_DIR}")
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS _core sunder LIBRARY DESTINATION sunder COMPONENT python NAMELINK_SKIP)

option(SUNDER_BUNDLE_TBB "Copy oneTBB into the wheel; off where auditwheel does that" ON)
if(SUNDER_BUNDLE_TBB)
  find_package(TBB REQUIRED)
  get_target_property(tbb TBB::tbb LOCATION)
  file(REAL_PATH ${tbb} tbb)
  install(FILES ${tbb} DESTINATION sunder RENAME libtbb.so.12 COMPONENT python)
endif()
