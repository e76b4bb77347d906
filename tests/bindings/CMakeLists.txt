if(TARGET krylith::fortran)
  add_executable(krylith-fortran-tests fortran_test.f90)
  target_link_libraries(krylith-fortran-tests PRIVATE krylith::fortran)
  add_test(NAME fortran COMMAND krylith-fortran-tests)
endif()

if(NOT KRYLITH_INSTALL)
  return()
endif()

# The examples that are projects of their own, built as a user would build them.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(examples ${PROJECT_SOURCE_DIR}/examples)
add_test(NAME installed.clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix})
add_test(NAME installed.install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(installed.clean installed.install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(installed.install PROPERTIES DEPENDS installed.clean)

function(test_installed example)
  add_test(NAME installed.${example} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${examples}/${example} ${CMAKE_CURRENT_BINARY_DIR}/${example} --build-noclean
    --build-generator ${CMAKE_GENERATOR}
    --build-options --no-warn-unused-cli -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                    -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
    --test-command example ${ARGN})
  set_tests_properties(installed.${example} PROPERTIES FIXTURES_REQUIRED installed TIMEOUT 1800)
endfunction()
test_installed(package ${examples}/package/rod.mtx)
test_installed(c)
test_installed(backend)
if(TARGET krylith::fortran)
  test_installed(fortran)
endif()

add_test(NAME installed.pkg-config COMMAND sh -ec
  "export PKG_CONFIG_PATH=$(dirname \"$(find prefix -name krylith.pc)\")
   \"$0\" -std=c99 -pedantic -Werror \"$1\" $(pkg-config --cflags --libs krylith) -lm -o with-pkg-config
   LD_LIBRARY_PATH=$(pkg-config --variable=libdir krylith):$LD_LIBRARY_PATH ./with-pkg-config"
  ${CMAKE_C_COMPILER} ${examples}/c/main.c)
set_tests_properties(installed.pkg-config PROPERTIES FIXTURES_REQUIRED installed)
