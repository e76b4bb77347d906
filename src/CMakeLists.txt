find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(SUPERLU_INCLUDE_DIR slu_ddefs.h PATH_SUFFIXES superlu REQUIRED)
find_library(SUPERLU_LIBRARY superlu REQUIRED)
find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS utils/*.cpp base/*.cpp host/*.cpp solvers/*.cpp)
add_library(krylith ${sources})
add_library(krylith::krylith ALIAS krylith)
# Also when static, since it ends up in Python's module and in users' shared libraries.
set_target_properties(krylith PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Before 1.0, each minor version may change the binary interface.
set_target_properties(krylith PROPERTIES DEFINE_SYMBOL "" VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_options(krylith PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

# Headers are spelt <krylith/...> in the build tree, as they are once installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include/krylith SYMBOLIC)
target_include_directories(krylith PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_include_directories(krylith SYSTEM PRIVATE ${SUPERLU_INCLUDE_DIR} ${AMD_INCLUDE_DIR})
target_compile_features(krylith INTERFACE cxx_std_20)
foreach(library nlohmann_json::nlohmann_json fmt::fmt OpenMP::OpenMP_CXX Threads::Threads ZLIB::ZLIB
                PkgConfig::Highway PkgConfig::OpenBLAS ${SUPERLU_LIBRARY} ${AMD_LIBRARY})
  target_link_libraries(krylith PRIVATE $<BUILD_INTERFACE:${library}>)
endforeach()
# The same as files, so that a user of the installed static library has no package to find.
get_target_property(fmt_configuration fmt::fmt IMPORTED_CONFIGURATIONS)
list(GET fmt_configuration 0 fmt_configuration)
get_target_property(fmt_library fmt::fmt IMPORTED_LOCATION_${fmt_configuration})
set(KRYLITH_LINKED_FILES ${fmt_library} ${ZLIB_LIBRARIES} ${Highway_LINK_LIBRARIES} ${OpenBLAS_LINK_LIBRARIES}
    ${SUPERLU_LIBRARY} ${AMD_LIBRARY} PARENT_SCOPE)
set(KRYLITH_LINKED_NAMES ${OpenMP_CXX_LIB_NAMES} pthread PARENT_SCOPE)
# Instruction sets with vectors of a fixed size that are worth a copy of the kernels: AVX2 and AVX-512.
target_compile_definitions(krylith PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_EMU128|HWY_SCALAR))>")
set_target_properties(krylith PROPERTIES KRYLITH_KERNELS ${CMAKE_CURRENT_SOURCE_DIR}/kernels)

# Packs never cross a call, so the warning about how they would be passed does not apply.
krylith_compile_kernel_groups(krylith BODY krylith/host/compile_group.hpp
  TWINS krylith/host/%-twins.hpp OPTIONS -Wno-psabi -ffp-contract=fast -fno-math-errno)
if(KRYLITH_CUDA)
  krylith_compile_kernel_groups(krylith BODY krylith/gpu/compile_group.hpp
    EXTENSION cu TWINS krylith/gpu/%-twins.cuh OPTIONS --expt-relaxed-constexpr)
  target_sources(krylith PRIVATE gpu/backend.cpp gpu/blas.cpp gpu/nvtx.cpp gpu/scan_sort.cu)
  target_link_libraries(krylith PRIVATE $<BUILD_INTERFACE:CUDA::cudart_static> $<BUILD_INTERFACE:${CMAKE_DL_LIBS}>)
else()
  target_sources(krylith PRIVATE gpu/absent.cpp)
endif()
