# The compiler options that every target shares.
add_library(virial_options INTERFACE)
target_include_directories(virial_options INTERFACE ${PROJECT_SOURCE_DIR})

# Designated initialisers leave members at their defaults on purpose.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(VIRIAL_WERROR)
  list(APPEND warnings -Werror)
endif()
target_compile_options(virial_options INTERFACE ${warnings} -fno-math-errno -fno-trapping-math)

# Precompiles the headers that most of a target's files include, which shortens the first build.
function(virial_precompile target)
  set(headers <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <span>
    <stop_token> <string> <vector> <fmt/format.h> ${ARGN})
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
