add_executable(cantilever cantilever.cpp)
target_link_libraries(cantilever PRIVATE sunder::sunder)

if(SUNDER_CUDA)
  add_executable(elastica elastica.cu)
  target_link_libraries(elastica PRIVATE sunder::sunder)
endif()
