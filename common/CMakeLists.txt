# What sim and render both need, though they do not know each other.
add_library(virial_common STATIC output_file.cpp)
target_link_libraries(virial_common PUBLIC virial_options fmt::fmt)
