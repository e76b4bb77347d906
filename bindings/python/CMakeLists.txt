find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(krylith_python NB_SUPPRESS_WARNINGS ${sources})
# nanobind's own sources are compiled here too, but are not ours to lint.
get_target_property(nanobind_library krylith_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
set_target_properties(${nanobind_library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF COMPILE_WARNING_AS_ERROR OFF)
target_link_libraries(krylith_python PRIVATE krylith::krylith fmt::fmt OpenMP::OpenMP_CXX)
target_compile_definitions(krylith_python PRIVATE KRYLITH_PYTHON_VERSION="${PROJECT_VERSION}")
# PyTorch and CuPy bring a CUDA runtime of their own, whose symbols must not mix with ours.
target_link_options(krylith_python PRIVATE LINKER:--exclude-libs,ALL)

# With PYTHONPATH=BUILD/python, the package can be imported without being installed.
set(package ${PROJECT_BINARY_DIR}/python/krylith)
set_target_properties(krylith_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/krylith krylith/*.*)
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/krylith/${file} ${package}/${file} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS krylith_python LIBRARY DESTINATION krylith COMPONENT python)
endif()
if(KRYLITH_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;OMP_WAIT_POLICY=passive")
endif()
