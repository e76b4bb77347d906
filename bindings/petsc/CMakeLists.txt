# The plug-in suits only the PETSc that it is compiled with, so it is a project of its own.
cmake_minimum_required(VERSION 3.25)
project(krylith_petsc LANGUAGES C)

if(NOT TARGET krylith::krylith)
  find_package(krylith REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)
find_package(MPI REQUIRED COMPONENTS C)

add_library(krylith_petsc MODULE system.c preconditioner.c solver.c)
# PETSc unloads its plug-ins at the end, while OpenMP's threads are still alive.
target_link_options(krylith_petsc PRIVATE LINKER:-z,nodelete)
target_link_libraries(krylith_petsc PRIVATE krylith::krylith PkgConfig::PETSc MPI::MPI_C)
