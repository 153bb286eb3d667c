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
sunder_module(order USES sunder_sparse)
sunder_module(symbolic USES sunder_sparse)
file(GLOB structure_sources CONFIGURE_DEPENDS engine/structure*.cpp)
sunder_module(structure SOURCES ${structure_sources} USES sunder_order sunder_symbolic)

find_package(ZLIB REQUIRED)
sunder_module(io USES ZLIB::ZLIB)
