if(NOT SKBUILD AND NOT Python_EXECUTABLE)
  # The one whose packages the scripts install.
  find_program(Python_EXECUTABLE python3 PATHS $ENV{CONDA_PREFIX}/bin /usr/bin NO_DEFAULT_PATH REQUIRED)
endif()
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

Python_add_library(_core MODULE WITH_SOABI bodies.cpp callback_force.cpp device_arrays.cpp dlpack.cpp module.cpp session.cpp)
virial_unite(_core)
target_link_libraries(_core PRIVATE virial_app pybind11::headers)
target_include_directories(_core SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_compile_definitions(_core PRIVATE VIRIAL_VERSION="${PROJECT_VERSION}")
target_compile_options(_core PRIVATE -O1)
# Another library in the process may bring a CUDA runtime of its own.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/virial INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core DESTINATION virial COMPONENT python EXCLUDE_FROM_ALL)

# With these, python/ in the build folder holds the whole package.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} virial/*.py)
foreach(source IN LISTS sources)
  configure_file(${source} ${PROJECT_BINARY_DIR}/python/${source} COPYONLY)
endforeach()
