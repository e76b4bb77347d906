find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

cmake_path(SET default_shared_dir NORMALIZE ${PROJECT_SOURCE_DIR}/../shared)
set(KRYLITH_SHARED_DIR ${default_shared_dir} CACHE PATH
    "The public test files. An environment variable of this name overrides it at run time.")

# The loops of the tests are here.
set(optimized_sources
    support/emulated_kernels.cpp support/emulated_device.cpp support/reference.cpp support/problems.cpp
    support/bridge.cpp support/models.cpp support/emulated_dense.cpp dense/support.cpp)
# These compile several times faster without optimization, and lose little.
file(GLOB_RECURSE plain_sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER plain_sources EXCLUDE REGEX "cuda_test\\.cpp$")
list(APPEND plain_sources support/catch_session.cpp support/checks.cpp support/main.cpp)

add_executable(krylith-tests ${optimized_sources} ${plain_sources})
krylith_compile_kernel_groups(krylith-tests OPTIONS -O1)
target_include_directories(krylith-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(${optimized_sources} PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(${plain_sources} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(support/main.cpp PROPERTIES
                            COMPILE_DEFINITIONS KRYLITH_SHARED_DIR="${KRYLITH_SHARED_DIR}")
target_link_libraries(krylith-tests PRIVATE krylith::krylith Catch2::Catch2 Threads::Threads ZLIB::ZLIB)
if(KRYLITH_CUDA AND TARGET CUDA::cusparse)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *cuda_test.cpp)
  target_sources(krylith-tests PRIVATE ${cuda_sources})
  set_source_files_properties(${cuda_sources} PROPERTIES COMPILE_OPTIONS -O0)
  target_link_libraries(krylith-tests PRIVATE CUDA::cusparse CUDA::cudart_static)
endif()

function(krylith_add_tests name backend tags)
  add_test(NAME ${name} COMMAND krylith-tests ${tags})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "KRYLITH_BACKEND=${backend};OMP_WAIT_POLICY=passive"
                       LABELS ${backend} SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

foreach(backend host emulated gpu)
  foreach(area products sparse-products conversions dense objects backends solvers multigrid hard-systems large
               configuration automatic assembly algebra methods many eigen preconditioners c-api)
    krylith_add_tests(${backend}.${area} ${backend} [${area}])
  endforeach()
  krylith_add_tests(${backend}.vectors ${backend} [vectors],[profiler])
endforeach()
# These do not depend on the backend under test.
krylith_add_tests(emulated.device emulated [device])
krylith_add_tests(files host [files])
krylith_add_tests(files.collection host [collection])

add_subdirectory(cli)
add_subdirectory(bindings)
