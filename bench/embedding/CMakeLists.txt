# What Krylith costs through its bindings and inside a client.
if(TARGET krylith::fortran)
  add_executable(krylith-bench-bindings bindings.cpp through_c.c through_fortran.f90 ../timing.cpp)
  target_link_libraries(krylith-bench-bindings PRIVATE krylith_workloads krylith::fortran fmt::fmt)
endif()

if(TARGET mfem AND KRYLITH_MFEM_HAS_MPI)
  add_executable(krylith-bench-mfem mfem.cpp ../timing.cpp)
  target_include_directories(krylith-bench-mfem PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(krylith-bench-mfem PRIVATE krylith::krylith mfem fmt::fmt)
  # It checks every residual, and is the one program that hands over a HypreParMatrix.
  add_test(NAME clients.mfem.hypre COMMAND krylith-bench-mfem 8 1)
endif()
