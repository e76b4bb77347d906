find_package(CLI11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB sources CONFIGURE_DEPENDS *.cpp peers/openblas_*.cpp)
list(FILTER sources EXCLUDE REGEX "_main\\.cpp$")
add_executable(krylith-bench ${sources})
target_link_libraries(krylith-bench PRIVATE krylith_workloads CLI11::CLI11 fmt::fmt OpenMP::OpenMP_CXX)
target_include_directories(krylith-bench SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(krylith-bench PRIVATE ${OpenBLAS_LDFLAGS})

# A program of its own, so that the peers' libraries are not in its memory.
add_executable(krylith-bench-memory memory_main.cpp)
target_include_directories(krylith-bench-memory PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(krylith-bench-memory PRIVATE krylith::krylith fmt::fmt)
add_dependencies(krylith-bench krylith-bench-memory)
target_compile_definitions(krylith-bench PRIVATE KRYLITH_MEMORY_PROGRAM="$<TARGET_FILE:krylith-bench-memory>")

if(KRYLITH_CUDA AND TARGET CUDA::cusparse AND TARGET CUDA::cublas AND TARGET CUDA::cusolver)
  list(APPEND peers cuSPARSE)
  file(GLOB cuda_sources CONFIGURE_DEPENDS peers/cuda_*.cpp)
  target_sources(krylith-bench PRIVATE ${cuda_sources})
  target_compile_definitions(krylith-bench PRIVATE KRYLITH_BENCH_CUDA)
  target_link_libraries(krylith-bench PRIVATE CUDA::cusparse CUDA::cublas CUDA::cusolver CUDA::cudart_static)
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
  # OpenBLAS comes first, or the library's own BLAS calls would go to MKL.
  target_link_libraries(krylith-bench PRIVATE -Wl,--push-state,--no-as-needed ${OpenBLAS_LDFLAGS}
    -Wl,${KRYLITH_MKL_INTERFACE},${KRYLITH_MKL_THREADS},${KRYLITH_MKL_CORE},--pop-state)
  # The system's libraries come first too, or conda's OpenMP runtime would replace ours.
  list(GET OpenMP_CXX_LIBRARIES 0 runtime)
  foreach(library ${runtime} ${KRYLITH_MKL_CORE})
    file(REAL_PATH ${library} file)
    cmake_path(GET file PARENT_PATH directory)
    set_property(TARGET krylith-bench APPEND PROPERTY BUILD_RPATH ${directory})
  endforeach()
endif()

find_path(KRYLITH_PETSC_INCLUDE petscksp.h)
find_library(KRYLITH_PETSC petsc)
find_library(KRYLITH_MPI mpi)
find_program(KRYLITH_MPIEXEC NAMES mpiexec.gforker mpiexec)
if(KRYLITH_PETSC_INCLUDE AND KRYLITH_PETSC AND KRYLITH_MPI AND KRYLITH_MPIEXEC)
  list(APPEND peers PETSc)
  add_executable(krylith-bench-petsc peers/petsc_main.cpp timing.cpp)
  target_include_directories(krylith-bench-petsc PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(krylith-bench-petsc SYSTEM PRIVATE ${KRYLITH_PETSC_INCLUDE})
  # PETSc may need a newer C++ runtime than the compiler's. It finds one beside itself when it runs.
  target_link_libraries(krylith-bench-petsc PRIVATE ${KRYLITH_PETSC} ${KRYLITH_MPI} -Wl,--allow-shlib-undefined)
  add_dependencies(krylith-bench krylith-bench-petsc)
  target_sources(krylith-bench PRIVATE peers/petsc.cpp)
  target_compile_definitions(krylith-bench PRIVATE KRYLITH_MPIEXEC="${KRYLITH_MPIEXEC}"
                             KRYLITH_PETSC_PROGRAM="$<TARGET_FILE:krylith-bench-petsc>")
endif()

message(STATUS "Peers of the benchmark: ${peers}")
