cmake_minimum_required(VERSION 3.25)
project(krylith_from_c LANGUAGES C)

find_package(krylith REQUIRED)
add_executable(example main.c)
target_link_libraries(example PRIVATE krylith::krylith m)
