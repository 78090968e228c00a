# Debian has no Apache Arrow, and most CUDA toolkits have too old an nvml.h, or none. So pip fetches
# both from their makers. Where it cannot, the build goes on without what needs them.
set(fetched ${PROJECT_SOURCE_DIR}/build-tools)
if(GRIDMATE_PARQUET)
  find_package(Parquet QUIET) # asked for 21, it would refuse every later version
endif()
set(wheels "")
if(GRIDMATE_NVML)
  list(APPEND wheels nvml)
endif()
if(NOT Parquet_FOUND OR Parquet_VERSION VERSION_LESS 21)
  set(Parquet_FOUND OFF)
  set(ARROW_INCLUDE_DIR "")
  if(GRIDMATE_PARQUET OR GRIDMATE_PYTHON OR GRIDMATE_FUZZERS)
    list(PREPEND wheels pyarrow)
    set(ARROW_INCLUDE_DIR ${fetched}/pyarrow/include)
  endif()
endif()
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-wheels ${wheels})
string(CONCAT cure "Install python3-venv and build again where pip reaches its index, or run "
                   "scripts/fetch-wheels there and copy the folder build-tools/ from it")

add_library(nvml_header INTERFACE IMPORTED)
if(GRIDMATE_NVML AND EXISTS ${fetched}/nvml)
  target_include_directories(nvml_header INTERFACE ${fetched}/nvml/include)
  target_compile_definitions(nvml_header INTERFACE GRIDMATE_HAS_NVML)
elseif(GRIDMATE_NVML)
  message(WARNING "gridmate: leaving the sensors of GPUs out, for lack of nvml.h. ${cure}")
  set(GRIDMATE_NVML OFF)
endif()

# Arrow's C structures need no library. A copy keeps the rest of that folder off the include path:
# in a conda environment, it has another fmt and oneTBB.
add_library(arrow_abi INTERFACE IMPORTED)
if(ARROW_INCLUDE_DIR AND EXISTS ${ARROW_INCLUDE_DIR})
  configure_file(${ARROW_INCLUDE_DIR}/arrow/c/abi.h generated/arrow_abi/arrow/c/abi.h COPYONLY)
  target_include_directories(arrow_abi INTERFACE ${PROJECT_BINARY_DIR}/generated/arrow_abi)
  target_compile_definitions(arrow_abi INTERFACE GRIDMATE_HAS_ARROW)
  return()
elseif(GRIDMATE_PYTHON OR GRIDMATE_FUZZERS)
  message(FATAL_ERROR "gridmate's module and fuzzers need Apache Arrow. ${cure}")
elseif(GRIDMATE_PARQUET)
  message(WARNING "gridmate: leaving Parquet out, for lack of Apache Arrow. ${cure}")
  set(GRIDMATE_PARQUET OFF)
endif()
set_source_files_properties(host/formats/arrow/chunker.cpp host/formats/arrow/values.cpp
                            host/formats/packed/reader.cpp PROPERTIES HEADER_FILE_ONLY ON)
