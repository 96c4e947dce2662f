# The compiler options that every target shares.
add_library(virial_options INTERFACE)
target_include_directories(virial_options INTERFACE ${PROJECT_SOURCE_DIR})

# Designated initialisers leave members at their defaults on purpose.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# CMake before 3.25.2 cannot select C++20 for nvcc.
set(cuda_options -std=c++20 --expt-relaxed-constexpr -lineinfo -Wno-deprecated-gpu-targets
  -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
if(VIRIAL_WERROR)
  list(APPEND warnings -Werror)
  list(APPEND cuda_options -Werror=all-warnings)
endif()
target_compile_options(virial_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")

# Precompiles the headers that most of a target's files include, which shortens the first build.
function(virial_precompile target)
  set(headers <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <span>
    <stop_token> <string> <vector> <fmt/format.h> ${ARGN})
  list(TRANSFORM headers REPLACE "<(.+)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
