cmake_minimum_required(VERSION 3.25)
project(krylith_backend LANGUAGES CXX)

find_package(krylith REQUIRED)
add_executable(example main.cpp)
target_link_libraries(example PRIVATE krylith::krylith)
# Compiles the installed kernels for this backend.
krylith_compile_kernel_groups(example)
