cmake_minimum_required(VERSION 3.25)
project(krylith VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Sparse and dense linear solvers for CPUs and GPUs")

include(CheckLanguage)
check_language(CUDA)
include(CMakeDependentOption)
cmake_dependent_option(KRYLITH_CUDA "Build the GPU backend" ON CMAKE_CUDA_COMPILER OFF)
option(KRYLITH_TESTS "Build the tests" OFF)
option(KRYLITH_EXAMPLES "Build the examples" OFF)
option(KRYLITH_BENCH "Build the benchmarks" OFF)
option(KRYLITH_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(KRYLITH_CUDA)
  # Machine code for Hopper, and code that the driver can compile for any GPU from Turing on.
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real CACHE STRING "GPU architectures")
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>) # CMake 3.25 rejects CUDA_STANDARD 20.
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${KRYLITH_WARNINGS_AS_ERRORS})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

find_package(fmt REQUIRED)
add_subdirectory(src)
