# Builds Virial's libraries for Windows from Debian's source packages, which lie unpacked in SOURCES.
cmake_minimum_required(VERSION 3.22)
project(VirialLibraries C CXX)
include(ExternalProject)
set(CMAKE_C_STANDARD 17)
add_compile_options(-O1 -w)

function(find_source package)
  file(GLOB source ${SOURCES}/${package}-*/debian)
  get_filename_component(source ${source} DIRECTORY)
  set(source ${source} PARENT_SCOPE)
  install(FILES ${source}/debian/copyright RENAME ${package}.txt DESTINATION notices)
endfunction()

# build_library(PACKAGE [AFTER package...] [OPTIONS NAME=VALUE...])
function(build_library package)
  cmake_parse_arguments(its "" "" "AFTER;OPTIONS" ${ARGN})
  find_source(${package})
  list(TRANSFORM its_OPTIONS PREPEND -D)
  ExternalProject_Add(${package} SOURCE_DIR ${source} DEPENDS ${its_AFTER}
    CMAKE_ARGS --toolchain ${CMAKE_TOOLCHAIN_FILE} -Wno-dev -DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2\ -DNDEBUG\ -w -DCMAKE_CXX_FLAGS_RELEASE=-O2\ -DNDEBUG\ -w
      -DCMAKE_C_STANDARD=17 -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF ${its_OPTIONS})
endfunction()

# As Debian ships them, these come with no CMake file that works for Windows.
find_source(zlib)
file(GLOB files ${source}/*.c)
add_library(z STATIC ${files})
target_compile_definitions(z PRIVATE HAVE_UNISTD_H)
set_target_properties(z PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_INSTALL_PREFIX}/lib)
file(COPY ${source}/zlib.h ${source}/zconf.h DESTINATION ${CMAKE_INSTALL_PREFIX}/include)
file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/pkgconfig/zlib.pc "Name: zlib\nDescription:\nVersion: 1.3\nLibs: -lz\n")

find_source(libaec)
file(GLOB files ${source}/src/*.c)
list(FILTER files EXCLUDE REGEX "graec|utime")
add_library(sz STATIC ${files})
configure_file(${source}/include/libaec.h.in ${CMAKE_INSTALL_PREFIX}/include/libaec.h)
file(COPY ${source}/include/szlib.h DESTINATION ${CMAKE_INSTALL_PREFIX}/include)
file(CONFIGURE OUTPUT config.h CONTENT "")
target_include_directories(sz PRIVATE ${CMAKE_INSTALL_PREFIX}/include ${PROJECT_BINARY_DIR})
file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/cmake/szip/szip-config.cmake "add_library(sz STATIC IMPORTED)
set_target_properties(sz PROPERTIES IMPORTED_LOCATION ${CMAKE_INSTALL_PREFIX}/lib/libsz.a OUTPUT_NAME sz)")
set_target_properties(sz PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_INSTALL_PREFIX}/lib)

find_source(cfitsio)
file(GLOB files ${source}/*.c)
list(FILTER files EXCLUDE REGEX "f77_|iter_|windumpexts|vmsieee")
add_library(cfitsio STATIC ${files})
target_include_directories(cfitsio PRIVATE ${CMAKE_INSTALL_PREFIX}/include)
target_compile_definitions(cfitsio PRIVATE _REENTRANT _POSIX_THREAD_SAFE_FUNCTIONS HAVE_UNISTD_H)
install(FILES ${source}/fitsio.h ${source}/longnam.h TYPE INCLUDE)
file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/pkgconfig/cfitsio.pc
  "Name: cfitsio\nDescription:\nVersion: 4\nLibs: -L${CMAKE_INSTALL_PREFIX}/lib -lcfitsio -lz -pthread\n")

find_source(glew)
add_library(glew32s STATIC ${source}/src/glew.c)
target_include_directories(glew32s PRIVATE ${source}/include)
target_compile_definitions(glew32s PRIVATE GLEW_STATIC GLEW_NO_GLU)
install(DIRECTORY ${source}/include/GL TYPE INCLUDE)

find_source(imgui)
file(GLOB files ${source}/*.cpp ${source}/misc/cpp/*.cpp)
add_library(imgui STATIC ${files} ${source}/backends/imgui_impl_glfw.cpp ${source}/backends/imgui_impl_opengl3.cpp)
target_include_directories(imgui PRIVATE ${source} ${CMAKE_INSTALL_PREFIX}/include)
target_compile_definitions(imgui PRIVATE GLFW_INCLUDE_NONE)
add_dependencies(imgui glfw3)
install(DIRECTORY ${source}/ ${source}/backends/ ${source}/misc/cpp/ TYPE INCLUDE FILES_MATCHING PATTERN *.h PATTERN examples EXCLUDE)
install(TARGETS cfitsio glew32s imgui)

# Only as a DLL can several threads use it.
build_library(hdf5 AFTER z sz OPTIONS BUILD_SHARED_LIBS=ON ONLY_SHARED_LIBS=ON HDF5_ENABLE_THREADSAFE=ON
  HDF5_BUILD_HL_LIB=OFF HDF5_BUILD_TOOLS=OFF HDF5_BUILD_UTILS=OFF HDF5_BUILD_EXAMPLES=OFF HDF5_ENABLE_ALL_WARNINGS=OFF
  HDF5_ENABLE_EMBEDDED_LIBINFO=OFF HDF5_ENABLE_NONSTANDARD_FEATURES=OFF HDF5_ENABLE_Z_LIB_SUPPORT=ON
  HDF5_ENABLE_SZIP_SUPPORT=ON SZIP_LIBRARIES=sz
  SZIP_INCLUDE_DIR=${CMAKE_INSTALL_PREFIX}/include CMAKE_C_FLAGS_RELEASE=-O1\ -DNDEBUG\ -D_GNU_SOURCE\ -w)
build_library(libpng1.6 AFTER z OPTIONS PNG_SHARED=OFF PNG_TESTS=OFF PNG_TOOLS=OFF)
build_library(libdeflate OPTIONS LIBDEFLATE_BUILD_SHARED_LIB=OFF LIBDEFLATE_BUILD_GZIP=OFF)
build_library(libjpeg-turbo OPTIONS ENABLE_SHARED=OFF WITH_SIMD=OFF)
build_library(freetype OPTIONS FT_DISABLE_ZLIB=ON FT_DISABLE_BZIP2=ON FT_DISABLE_PNG=ON FT_DISABLE_HARFBUZZ=ON
  FT_DISABLE_BROTLI=ON)
build_library(glfw3 OPTIONS GLFW_BUILD_EXAMPLES=OFF GLFW_BUILD_TESTS=OFF GLFW_BUILD_DOCS=OFF)
build_library(fmtlib OPTIONS FMT_TEST=OFF FMT_DOC=OFF)
build_library(highway OPTIONS HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_TESTS=OFF)
build_library(onetbb OPTIONS TBB_TEST=OFF TBB_STRICT=OFF TBBMALLOC_BUILD=OFF TBB_ENABLE_IPO=OFF
  TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON)

# For the tests alone.
build_library(googletest OPTIONS CMAKE_CXX_FLAGS_RELEASE=-w CMAKE_CXX_STANDARD=20)
build_library(rapidcheck OPTIONS CMAKE_CXX_FLAGS_RELEASE=-w\ -include\ cstdint)

# Headers serve as they are installed here. They are copied, so that the system's own stay out of the search.
foreach(folder CL CLI glm nlohmann toml++ eigen3/Eigen eigen3/unsupported)
  install(DIRECTORY /usr/include/${folder} TYPE INCLUDE)
endforeach()
