# Enables CUDA where a recent toolkit is found. CMAKE_CUDA_COMPILER then says whether it was.
if(NOT GRIDMATE_CUDA)
  set(CMAKE_CUDA_COMPILER "")
  message(STATUS "gridmate: CUDA is switched off; building for the CPU only")
  return()
endif()

# nvcc 12.0 silently drops from host code the designated initialisers that follow a skipped member.
find_package(CUDAToolkit 12.1 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  set(CMAKE_CUDA_COMPILER "")
  message(STATUS "gridmate: no CUDA toolkit 12.1 or later; building for the CPU only")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()

# Machine code runs on the later GPUs of its major version too, so the first of each is enough.
# The oldest PTX serves any other GPU, and the newest serves those that nvcc does not know yet.
# Each costs a minute, so by default there is code for the GPUs that are here, or else that PTX.
function(gridmate_choose_architectures)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code
                  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(REMOVE_DUPLICATES known)
  list(SORT known COMPARE NATURAL)
  list(REMOVE_ITEM known 110) # only in Jetson modules
  set(chosen 75)
  foreach(architecture IN LISTS known)
    if(architecture GREATER 75 AND architecture MATCHES "0$")
      list(APPEND chosen ${architecture}-real)
    endif()
  endforeach()
  list(TRANSFORM chosen REPLACE "-real" "" AT -1)
  if(NOT GRIDMATE_ALL_GPUS)
    string(REGEX MATCHALL "[0-9]+" here "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
    set(chosen "")
    foreach(architecture IN LISTS known)
      if(architecture GREATER_EQUAL 75 AND architecture IN_LIST here)
        list(APPEND chosen ${architecture})
      endif()
    endforeach()
    if(NOT chosen)
      set(chosen 75-virtual)
    endif()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${chosen} CACHE STRING "CUDA architectures" FORCE)
endfunction()

if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
else()
  enable_language(CUDA)
  gridmate_choose_architectures()
endif()
message(STATUS "gridmate: CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
# Debian 12's CMake 3.25.1 does not know that nvcc has C++20.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
# This is the level of the host code, which only starts kernels. Theirs stays the highest.
string(REPLACE -O3 -O1 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
