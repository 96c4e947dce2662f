# Under pip nothing can be installed as root, so what is missing is named. CUDA is found or fetched as by scripts/run.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/for-pip OUTPUT_VARIABLE answer RESULT_VARIABLE failed
  OUTPUT_STRIP_TRAILING_WHITESPACE)
if(failed)
  message(FATAL_ERROR "${answer}")
elseif(answer AND NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${answer} CACHE FILEPATH "nvcc")
elseif(NOT CMAKE_CUDA_COMPILER)
  set(VIRIAL_CUDA OFF)
endif()
