# Builds for Windows with the compiler and the libraries that scripts/windows.sh leaves in .cache/windows.
get_filename_component(kit ${CMAKE_CURRENT_LIST_DIR}/../../.cache/windows ABSOLUTE)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER ${kit}/conda/bin/x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER ${kit}/conda/bin/x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER ${kit}/conda/bin/x86_64-w64-mingw32-windres)
set(CMAKE_RC_FLAGS_INIT "--preprocessor=${kit}/conda/bin/x86_64-w64-mingw32-cpp --preprocessor-arg=-DRC_INVOKED")
set(CMAKE_STRIP /usr/bin/x86_64-w64-mingw32-strip CACHE FILEPATH "")
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# GCC spills AVX vectors with aligned moves, though Windows aligns the stack to 16 bytes only (GCC bug 54412).
set(CMAKE_CXX_FLAGS_INIT -Wa,-muse-unaligned-vector-move)
set(CMAKE_C_FLAGS_INIT -Wa,-muse-unaligned-vector-move)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)

set(CMAKE_FIND_ROOT_PATH ${kit}/libraries)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${kit}/libraries/lib/pkgconfig:${kit}/libraries/share/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")
