cmake_minimum_required(VERSION 3.25)
project(a_petsc_program LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)
find_package(MPI REQUIRED COMPONENTS C)
add_executable(example_petsc poisson.c)
target_link_libraries(example_petsc PRIVATE PkgConfig::PETSc MPI::MPI_C m)
if(PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(${krylith_SOURCE_DIR}/bindings/petsc plugin)

# With EXPECT, the run must print that. Otherwise it must succeed.
function(test_petsc name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ON_TWO" "EXPECT" "")
  if(arg_ON_TWO)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2)
  endif()
  add_test(NAME clients.petsc.${name} COMMAND ${launcher} $<TARGET_FILE:example_petsc>
           -dll_append $<TARGET_FILE:krylith_petsc> ${arg_UNPARSED_ARGUMENTS})
  # Open MPI would otherwise refuse a container's root user, and look for ssh and for a network.
  set(environment OMP_WAIT_POLICY=passive OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm=isolated OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1
      OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)
  set_tests_properties(clients.petsc.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300
                       PASS_REGULAR_EXPRESSION "${arg_EXPECT}")
endfunction()
# PETSc's own ILU needs hundreds of iterations here.
test_petsc(preconditioner -pc_type krylith -ksp_max_it 30)
test_petsc(preconditioner_on_blocks -ksp_type cg -pc_type krylith -dm_mat_type baij -ksp_max_it 30)
test_petsc(solver -ksp_type krylith)
test_petsc(solver_with_options -ksp_type krylith -dm_mat_type sbaij -mat_ignore_lower_triangular
           -krylith_backend auto -krylith_set solver=gmres,preconditioner=amg -ksp_monitor -ksp_view
           EXPECT "1 KSP Residual norm.*gmres \\+ amg.*order of convergence 2.00")
test_petsc(iteration_limit -ksp_type krylith -ksp_max_it 2 EXPECT "DIVERGED_ITS")
test_petsc(bad_option -pc_type krylith -krylith_set amg.cycel=w EXPECT "did you mean \"amg.cycle\"")
test_petsc(two_processes ON_TWO -ksp_type krylith EXPECT "Krylith runs on one process")
test_petsc(block_jacobi ON_TWO -ksp_type cg -pc_type bjacobi -sub_pc_type krylith -ksp_max_it 150)
