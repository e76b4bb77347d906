# The C API is part of the library. Its header is spelt <krylith.h> in the build tree, as it is once installed.
file(GLOB sources CONFIGURE_DEPENDS c/*.cpp)
target_sources(krylith PRIVATE ${sources})
set_source_files_properties(c/library.cpp TARGET_DIRECTORY krylith PROPERTIES
                            COMPILE_DEFINITIONS KRYLITH_VERSION="${PROJECT_VERSION}")
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/c/krylith.h ${PROJECT_BINARY_DIR}/include/krylith.h SYMBOLIC)

include(${PROJECT_SOURCE_DIR}/cmake/FortranModule.cmake)
krylith_add_fortran_module(${CMAKE_CURRENT_SOURCE_DIR}/fortran/krylith.f90)
