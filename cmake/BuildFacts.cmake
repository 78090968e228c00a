# Writes the header from which --version knows this build. A commit changes no file that CMake
# watches, so this also runs as a script in each build.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(gpus "none, as it was built without CUDA")
  if(CMAKE_CUDA_COMPILER)
    set(codes "")
    foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
      if(architecture MATCHES "^([0-9]+[a-z]?)(-real)?$")
        list(APPEND codes sm_${CMAKE_MATCH_1})
      endif()
      if(architecture MATCHES "^([0-9]+[a-z]?)(-virtual)?$")
        list(APPEND codes compute_${CMAKE_MATCH_1})
      elseif(NOT architecture MATCHES "^[0-9]")
        list(APPEND codes ${architecture}) # such as `native`
      endif()
    endforeach()
    list(JOIN codes " " codes)
    set(gpus "CUDA ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR} for ${codes}")
  endif()
  set(header ${PROJECT_BINARY_DIR}/generated/gridmate_build.hpp)
  add_custom_target(gridmate_build_facts BYPRODUCTS ${header} VERBATIM COMMENT "Noting the commit"
    COMMAND ${CMAKE_COMMAND} "-Dgpus=${gpus}" -Dheader=${header} -P ${CMAKE_CURRENT_LIST_FILE})
  add_dependencies(gridmate_api gridmate_build_facts)
  set_property(SOURCE host/api/build.cpp PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
endif()

execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
                WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/..
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${header} CONTENT [[
#pragma once
inline constexpr const char* kBuiltFromCommit = "@commit@";
inline constexpr const char* kBuiltForGpus = "@gpus@";
]])
