include(GNUInstallDirs)
set(docs ${CMAKE_INSTALL_DATADIR}/doc/virial)
set(here ${CMAKE_CURRENT_BINARY_DIR})

add_executable(write_manual write_manual.cpp)
target_link_libraries(write_manual PRIVATE virial_app)
target_compile_definitions(write_manual PRIVATE VIRIAL_VERSION="${PROJECT_VERSION}")
add_custom_command(OUTPUT virial.1.gz virial.bash commands.md scenes.md
  DEPENDS write_manual ${PROJECT_SOURCE_DIR}/docs/scenes.md
  COMMAND write_manual ${PROJECT_SOURCE_DIR}/docs/scenes.md
  COMMAND gzip -9nf virial.1)
add_custom_target(manual ALL DEPENDS virial.1.gz virial.bash)

# The tarball keeps its libraries here. Unlike a RUNPATH, an RPATH also finds those that they need in turn.
# It is final from the build on: to leave room for another, CMake adds empty entries, which mean the current folder.
set_target_properties(virial PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib/virial" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(virial PRIVATE LINKER:--disable-new-dtags)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS virial)
# Not in the packages, for it must be built against the MPI that will start it.
if(TARGET virial-mpi)
  set_target_properties(virial-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS virial-mpi COMPONENT mpi OPTIONAL)
endif()
install(FILES ${here}/virial.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/virial.bash RENAME virial DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ../../assets/virial.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ../../assets/virial.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES ../../README.md ../../CHANGELOG.md ../../LICENSE DESTINATION ${docs})
install(DIRECTORY ../../docs ../../examples DESTINATION ${docs})

# The rest is for packages, which are made from Debian's libraries and carry their notices.
install(FILES ../../LICENSE RENAME copyright DESTINATION ${docs} COMPONENT notices EXCLUDE_FROM_ALL)
foreach(package fonts-inter xplanet-images libcli11-dev libfmt-dev libglm-dev libhwy-dev libimgui-dev libtbb-dev libtomlplusplus-dev
    nlohmann-json3-dev libhdf5-dev libaec-dev libdeflate-dev libglew-dev libglfw3-dev libstb-dev opencl-c-headers
    opencl-clhpp-headers libeigen3-dev libcfitsio-dev libturbojpeg0-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} RENAME ${package} DESTINATION ${docs}/notices COMPONENT notices EXCLUDE_FROM_ALL)
endforeach()
install(FILES ../NOTICE DESTINATION ${docs}/notices COMPONENT notices EXCLUDE_FROM_ALL)

# Those that a desktop may lack, or have in another version.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "$<TARGET_FILE:virial>" RESOLVED_DEPENDENCIES_VAR libraries
    PRE_INCLUDE_REGEXES "^lib(hdf5.*|cfitsio|sz|aec|fmt|hwy|tbb|tomlplusplus|deflate|GLEW|glfw|imgui|stb|turbojpeg)\\.so"
    PRE_EXCLUDE_REGEXES ".")
  file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/virial FOLLOW_SYMLINK_CHAIN)
]] COMPONENT libraries EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME virial)
set(CPACK_PACKAGE_CONTACT "The Virial authors")
set(CPACK_PACKAGE_DESCRIPTION "Simulates stars and galaxies on a GPU or the CPU, shows them in a window
where parameters change live, and records films.")
set(CPACK_PACKAGE_FILE_NAME virial-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/Contents.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ffmpeg, libgl1-mesa-dri, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS opencl-icd)
include(CPack)
