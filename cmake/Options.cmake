# The compiler options that every target shares.
add_library(virial_options INTERFACE)
target_include_directories(virial_options INTERFACE ${PROJECT_SOURCE_DIR})

# Designated initialisers leave members at their defaults on purpose.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(VIRIAL_WERROR)
  list(APPEND warnings -Werror)
endif()
target_compile_options(virial_options INTERFACE ${warnings} -fno-math-errno -fno-trapping-math)

# Most of a file's time goes into headers and templates, so the files under each top folder of a target are compiled as one.
# Their private names must therefore differ. Files with options of their own stay apart.
function(virial_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    string(REGEX MATCH "^[a-z_]+/" folder ${source})
    string(MAKE_C_IDENTIFIER "in_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
