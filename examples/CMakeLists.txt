foreach(example cg_on_a_file gmres_on_a_file backends formats matrix_free multigrid)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE krylith::krylith)
endforeach()

if(KRYLITH_TESTS)
  foreach(problem poisson convection)
    add_test(NAME examples.generate_${problem}
      COMMAND krylith_cli generate ${problem} 16 -o ${problem}.mtx --rhs ${problem}_b.mtx)
    set_tests_properties(examples.generate_${problem} PROPERTIES FIXTURES_SETUP ${problem})
  endforeach()

  # Runs an example, which exits with 0 only if its answer is right, on a generated problem.
  function(test_example example problem)
    add_test(NAME examples.${example} COMMAND example_${example} ${problem}.mtx ${ARGN})
    set_tests_properties(examples.${example} PROPERTIES FIXTURES_REQUIRED ${problem})
  endfunction()
  test_example(cg_on_a_file poisson)
  test_example(gmres_on_a_file convection convection_b.mtx convection_x.mtx)
  test_example(backends poisson)
  test_example(formats poisson)
  test_example(multigrid poisson)
  add_test(NAME examples.matrix_free COMMAND example_matrix_free)
endif()
