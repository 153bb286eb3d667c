find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(sunder-cli arguments.cpp commands.cpp main.cpp report.cpp)
set_target_properties(sunder-cli PROPERTIES OUTPUT_NAME sunder)
target_compile_definitions(sunder-cli PRIVATE SUNDER_VERSION="${PROJECT_VERSION}")
target_link_libraries(sunder-cli PRIVATE sunder CLI11::CLI11 nlohmann_json::nlohmann_json)
