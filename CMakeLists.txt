cmake_minimum_required(VERSION 3.25)
project(gridmate VERSION 0.1.0 DESCRIPTION "Batch chess position analyzer" LANGUAGES CXX)

option(GRIDMATE_CUDA "Build the CUDA backend if the toolkit is found" ON)
option(GRIDMATE_PARQUET "Build the Parquet writer if Apache Arrow is found" ON)
option(GRIDMATE_TESTS "Build the tests if Catch2 is found" ON)
option(GRIDMATE_BENCHMARKS "Build the benchmarks if Google Benchmark is found" ON)
option(GRIDMATE_FUZZERS "Build the libFuzzer targets; see the fuzz preset" OFF)
option(GRIDMATE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/Layer.cmake)
include(cmake/Parquet.cmake)

# Each layer may include only those that it links.
gridmate_layer(core core)
gridmate_layer(reference host/reference gridmate_core TBB::tbb)
gridmate_layer(cpu host/cpu gridmate_core TBB::tbb fmt::fmt)
gridmate_layer(formats host/formats gridmate_core TBB::tbb fmt::fmt ${GRIDMATE_CODECS}
               simdjson::simdjson ${CMAKE_DL_LIBS})
gridmate_layer(jobs host/jobs gridmate_formats gridmate_cpu gridmate_reference)
gridmate_layer(cli host/cli gridmate_jobs CLI11::CLI11)
include(cmake/Fathom.cmake)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE host/cpu/lanes_avx2.cpp PROPERTY COMPILE_OPTIONS -mavx2 -mbmi -mpopcnt)
endif()

if(CMAKE_CUDA_COMPILER)
  gridmate_layer(cuda cuda gridmate_core)
  target_link_libraries(gridmate_jobs PRIVATE gridmate_cuda)
  set_property(SOURCE host/jobs/backends.cpp PROPERTY COMPILE_DEFINITIONS GRIDMATE_HAS_CUDA)
endif()

add_executable(gridmate host/cli/main.cpp)
target_link_libraries(gridmate PRIVATE gridmate_cli)
if(TARGET gridmate_parquet)
  add_dependencies(gridmate gridmate_parquet)
endif()
set_property(SOURCE host/cli/arguments.cpp
             PROPERTY COMPILE_DEFINITIONS GRIDMATE_VERSION="${PROJECT_VERSION}")
# Parsing the arguments takes no time, and optimising CLI11 takes long.
set_property(SOURCE host/cli/arguments.cpp PROPERTY COMPILE_OPTIONS -O0)

if(GRIDMATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GRIDMATE_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(GRIDMATE_BENCHMARKS)
  add_subdirectory(bench)
endif()
