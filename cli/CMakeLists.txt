find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(krylith_cli
  advice.cpp backends.cpp candidates.cpp config.cpp convert.cpp coordinates.cpp generate.cpp info.cpp json.cpp
  main.cpp paths.cpp plot_convergence.cpp plot_pattern.cpp progress.cpp race.cpp report.cpp solve.cpp svg.cpp
  system.cpp tune.cpp)
set_target_properties(krylith_cli PROPERTIES OUTPUT_NAME krylith)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS KRYLITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(krylith_cli PRIVATE
  krylith::krylith krylith_workloads CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
