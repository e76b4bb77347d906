# `cpack` makes one Debian package of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Krylith authors")
set(CPACK_PACKAGE_DESCRIPTION "The library with its C++, C and Fortran interfaces, and the command line.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/src)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, gfortran, cmake, pkg-config")
if(BUILD_SHARED_LIBS)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
else()
  # Users of a static library link its dependencies themselves.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libfmt-dev, libhwy-dev, libopenblas-dev, libsuitesparse-dev, libsuperlu-dev, zlib1g-dev")
endif()
include(CPack)
