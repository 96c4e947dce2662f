# What sim and render both need, though they do not know each other.
set(layer child drivers files fonts headless_gl interrupt maths memory process)
list(TRANSFORM layer REPLACE ".+" "os/${os}/\\0.cpp")
add_library(virial_common STATIC output_file.cpp os/missing_function.cpp ${layer})
virial_unite(virial_common)
target_link_libraries(virial_common PUBLIC virial_options fmt::fmt Threads::Threads ${os_libraries})
target_compile_definitions(virial_common PRIVATE ${os_definitions})
