# Read by CPack for each kind of package. A .deb depends on libraries, and a tarball brings them.
list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
set(CPACK_INSTALL_CMAKE_PROJECTS ${build} Virial program / ${build} Virial notices /)
if(CPACK_GENERATOR STREQUAL TGZ)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build} Virial libraries /)
endif()
