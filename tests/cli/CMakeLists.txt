# The first python3 on PATH need not be the one for which apt installed SciPy.
function(require_scipy accepted python)
  execute_process(COMMAND ${python} -c "import scipy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(KRYLITH_PYTHON_WITH_SCIPY python3 VALIDATOR require_scipy REQUIRED)

set(environment KRYLITH=$<TARGET_FILE:krylith_cli> KRYLITH_SHARED_DIR=${KRYLITH_SHARED_DIR} OMP_WAIT_POLICY=passive
    KRYLITH_PETSC=$<$<TARGET_EXISTS:krylith-bench-petsc>:$<TARGET_FILE:krylith-bench-petsc>>)
foreach(topic solve configuration plots tune multigrid bad_input files terminal reference peers eigen)
  add_test(NAME cli.${topic} COMMAND ${KRYLITH_PYTHON_WITH_SCIPY} -B -m unittest -v test_${topic}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli.${topic} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(cli.reference cli.peers PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
