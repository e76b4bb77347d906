find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(krylith_workloads STATIC finite_elements.cpp graph.cpp grids.cpp mesh.cpp quadratic.cpp stokes.cpp
            workloads.cpp)
target_include_directories(krylith_workloads PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(krylith_workloads PUBLIC krylith::krylith PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
# Fused multiply-adds would make the systems differ from one processor to the next.
target_compile_options(krylith_workloads PRIVATE -ffp-contract=off)
