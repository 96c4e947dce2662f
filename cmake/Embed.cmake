# Compiles text files into a target, so that the program runs from any folder.
# The generated file `name`.inc lists them as {"file name", R"(text)"} initialisers.
function(virial_embed_text target name)
  set(entries "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    get_filename_component(file_name ${path} NAME)
    string(APPEND entries "{\"${file_name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
