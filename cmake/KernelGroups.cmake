# krylith_compile_kernel_groups(<target> [BODY <header>] [EXTENSION cu] [TWINS <pattern>] [OPTIONS ...])
#
# Adds one source to the target for each group of kernels, so that an edit rebuilds little. It includes the
# group's header and then BODY, with KRYLITH_GROUP defined as the group's type. KRYLITH_TWINS is the pattern with
# the group's name in place of %. The default BODY compiles the plain forms, for krylith/plugin/plain.hpp.
function(krylith_compile_kernel_groups target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BODY;EXTENSION;TWINS" OPTIONS)
  get_target_property(kernels krylith::krylith KRYLITH_KERNELS)
  if(NOT arg_BODY)
    set(arg_BODY krylith/plugin/plain_group.hpp)
  endif()
  if(NOT arg_EXTENSION)
    set(arg_EXTENSION cpp)
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels}/groups.hpp)
  file(STRINGS ${kernels}/groups.hpp groups REGEX "^struct [A-Za-z]+Kernels")
  foreach(line IN LISTS groups)
    string(REGEX MATCH "([A-Za-z]+)Kernels" group "${line}")
    string(TOLOWER ${CMAKE_MATCH_1} header)
    string(REPLACE % ${header} twins "${arg_TWINS}")
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_${header}.${arg_EXTENSION})
    file(CONFIGURE OUTPUT ${source} CONTENT "#include \"krylith/kernels/${header}.hpp\"
#define KRYLITH_GROUP ${group}
#define KRYLITH_TWINS \"${twins}\"
#include \"${arg_BODY}\"\n")
    target_sources(${target} PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${arg_OPTIONS}")
  endforeach()
endfunction()
