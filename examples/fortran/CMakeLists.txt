cmake_minimum_required(VERSION 3.25)
project(krylith_from_fortran LANGUAGES Fortran)

find_package(krylith REQUIRED)
add_executable(example main.f90)
target_link_libraries(example PRIVATE krylith::fortran)
