# Makes the zip and the installer of the folder FILES. A script of the target `packages`.
file(GLOB_RECURSE names LIST_DIRECTORIES true RELATIVE ${FILES} ${FILES}/*)
list(REVERSE names)
set(removal "")
foreach(name IN LISTS names)
  set(command Delete)
  if(IS_DIRECTORY ${FILES}/${name})
    set(command RMDir)
  endif()
  string(REPLACE / \\ name ${name})
  string(APPEND removal "${command} \"$INSTDIR\\${name}\"\n")
endforeach()
file(WRITE ${FILES}.removal ${removal})

cmake_path(GET FILES FILENAME stem)
cmake_path(GET FILES PARENT_PATH above)
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${OUTPUT}/${stem}.zip --format=zip ${stem} WORKING_DIRECTORY ${above}
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND makensis -V2 -WX -DVERSION=${VERSION} -DFILES=${FILES} -DICON=${above}/virial.ico
  -DOUTPUT=${OUTPUT}/${stem}-setup.exe ${CMAKE_CURRENT_LIST_DIR}/installer.nsi COMMAND_ERROR_IS_FATAL ANY)
