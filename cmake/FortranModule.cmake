# Defines krylith::fortran, if the project has enabled Fortran. A compiled module suits only the compiler that
# made it, so each project compiles the source itself.
function(krylith_add_fortran_module source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET krylith_fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/krylith_modules)
  add_library(krylith_fortran STATIC EXCLUDE_FROM_ALL ${source})
  add_library(krylith::fortran ALIAS krylith_fortran)
  set_target_properties(krylith_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(krylith_fortran INTERFACE $<BUILD_INTERFACE:${modules}>)
  target_link_libraries(krylith_fortran PUBLIC krylith::krylith)
endfunction()
