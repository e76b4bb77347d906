find_package(CLI11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(krylith-bench bench.cpp main.cpp problem.cpp report.cpp suites.cpp targets.cpp timing.cpp)
target_link_libraries(krylith-bench PRIVATE krylith_workloads CLI11::CLI11 fmt::fmt OpenMP::OpenMP_CXX)

if(KRYLITH_CUDA AND TARGET CUDA::cusparse AND TARGET CUDA::cublas)
  list(APPEND peers cuSPARSE)
  target_sources(krylith-bench PRIVATE peers/cuda_products.cpp peers/cuda_solvers.cpp)
  target_compile_definitions(krylith-bench PRIVATE KRYLITH_BENCH_CUDA)
  target_link_libraries(krylith-bench PRIVATE CUDA::cusparse CUDA::cublas CUDA::cudart_static)
endif()

# Unlike CMAKE_PREFIX_PATH, this cannot change what the library itself is built with.
set(KRYLITH_PEERS_DIR "" CACHE PATH "Where MKL, PETSc and MPICH are installed")
list(PREPEND CMAKE_PREFIX_PATH ${KRYLITH_PEERS_DIR})

# MKL's GNU threading layer shares our thread pool, so that neither side spins while the other is timed.
find_path(KRYLITH_MKL_INCLUDE mkl_spblas.h PATH_SUFFIXES mkl)
find_library(KRYLITH_MKL_INTERFACE mkl_intel_lp64)
find_library(KRYLITH_MKL_THREADS mkl_gnu_thread)
find_library(KRYLITH_MKL_CORE mkl_core)
if(KRYLITH_MKL_INCLUDE AND KRYLITH_MKL_INTERFACE AND KRYLITH_MKL_THREADS AND KRYLITH_MKL_CORE)
  list(APPEND peers MKL)
  target_sources(krylith-bench PRIVATE peers/mkl.cpp)
  # Searched last, since a conda environment also holds another compiler's omp.h.
  target_compile_options(krylith-bench PRIVATE "SHELL:-idirafter \"${KRYLITH_MKL_INCLUDE}\"")
  target_compile_definitions(krylith-bench PRIVATE KRYLITH_BENCH_MKL)
  target_link_libraries(krylith-bench PRIVATE -Wl,--push-state,--no-as-needed ${KRYLITH_MKL_INTERFACE}
                        ${KRYLITH_MKL_THREADS} ${KRYLITH_MKL_CORE} -Wl,--pop-state)
  if(OpenMP_gomp_LIBRARY) # For the same reason, our own OpenMP runtime must be found first.
    file(REAL_PATH ${OpenMP_gomp_LIBRARY} runtime)
    cmake_path(GET runtime PARENT_PATH runtime_directory)
    set_target_properties(krylith-bench PROPERTIES BUILD_RPATH ${runtime_directory})
  endif()
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(KRYLITH_PETSC QUIET IMPORTED_TARGET petsc mpich)
endif()
find_program(KRYLITH_MPIEXEC NAMES mpiexec.gforker mpiexec.mpich mpiexec)
if(KRYLITH_PETSC_FOUND AND KRYLITH_MPIEXEC)
  list(APPEND peers PETSc)
  add_executable(krylith-bench-petsc peers/petsc_main.cpp timing.cpp)
  target_include_directories(krylith-bench-petsc PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(krylith-bench-petsc PRIVATE PkgConfig::KRYLITH_PETSC)
  add_dependencies(krylith-bench krylith-bench-petsc)
  target_sources(krylith-bench PRIVATE peers/petsc.cpp)
  target_compile_definitions(krylith-bench PRIVATE KRYLITH_MPIEXEC="${KRYLITH_MPIEXEC}"
                             KRYLITH_PETSC_PROGRAM="$<TARGET_FILE:krylith-bench-petsc>")
endif()

message(STATUS "Peers of the benchmark: ${peers}")
