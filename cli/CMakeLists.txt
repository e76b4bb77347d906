find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(krylith_cli ${sources})
set_target_properties(krylith_cli PROPERTIES OUTPUT_NAME krylith)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS KRYLITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(krylith_cli PRIVATE
  krylith::krylith krylith_workloads CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
