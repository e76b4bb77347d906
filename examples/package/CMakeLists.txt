# A project that uses Krylith: the installed package, or with -DKRYLITH_GIT_URL=..., a copy that it builds itself.
cmake_minimum_required(VERSION 3.25)
project(uses_krylith LANGUAGES CXX)

if(KRYLITH_GIT_URL)
  include(FetchContent)
  set(KRYLITH_GIT_TAG main CACHE STRING "A branch, tag or commit")
  FetchContent_Declare(krylith GIT_REPOSITORY ${KRYLITH_GIT_URL} GIT_TAG ${KRYLITH_GIT_TAG})
  FetchContent_MakeAvailable(krylith)
else()
  find_package(krylith 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE krylith::krylith)
