add_executable(cantilever cantilever.cpp)
target_link_libraries(cantilever PRIVATE sunder::sunder)
