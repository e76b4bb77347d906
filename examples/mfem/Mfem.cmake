# Defines the target `mfem` for a shared MFEM under KRYLITH_MFEM_DIR, such as conda-forge's, which has no CMake package.
# Unlike CMAKE_PREFIX_PATH, this cannot change what Krylith itself is built with.
set(KRYLITH_MFEM_DIR "" CACHE PATH "Where MFEM is installed")
find_library(KRYLITH_MFEM_LIBRARY mfem PATHS ${KRYLITH_MFEM_DIR}/lib NO_DEFAULT_PATH)
if(TARGET mfem OR NOT KRYLITH_MFEM_LIBRARY)
  return()
endif()

add_library(mfem INTERFACE IMPORTED)
# Searched last, since a conda environment also holds other versions of the system's headers.
target_compile_options(mfem INTERFACE "SHELL:-idirafter \"${KRYLITH_MFEM_DIR}/include\"")
# MFEM may need a newer C++ runtime than the compiler's. The program runs on the environment's libraries.
target_link_libraries(mfem INTERFACE -Wl,${KRYLITH_MFEM_LIBRARY},--allow-shlib-undefined,-rpath,${KRYLITH_MFEM_DIR}/lib)
file(STRINGS ${KRYLITH_MFEM_DIR}/include/mfem/config/_config.hpp KRYLITH_MFEM_HAS_MPI REGEX "^#define MFEM_USE_MPI")
if(KRYLITH_MFEM_HAS_MPI)
  find_library(KRYLITH_MFEM_HYPRE HYPRE HINTS ${KRYLITH_MFEM_DIR}/lib REQUIRED)
  find_library(KRYLITH_MFEM_MPI mpi HINTS ${KRYLITH_MFEM_DIR}/lib REQUIRED)
  target_link_libraries(mfem INTERFACE -Wl,${KRYLITH_MFEM_HYPRE},${KRYLITH_MFEM_MPI})
endif()
