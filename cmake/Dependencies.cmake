# Finds a library that gridmate cannot do without, or notes the package to install.
macro(gridmate_require name package)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    string(APPEND missing_packages " ${package}")
  endif()
endmacro()

gridmate_require(cereal libcereal-dev)
gridmate_require(CLI11 libcli11-dev)
gridmate_require(fmt libfmt-dev)
gridmate_require(hwy libhwy-dev)
gridmate_require(Iconv libc6-dev)
gridmate_require(nlohmann_json nlohmann-json3-dev)
gridmate_require(pegtl tao-pegtl-dev)
gridmate_require(simdjson libsimdjson-dev)
if(NOT GRIDMATE_PLAIN_THREADS)
  gridmate_require(TBB libtbb-dev)
endif()

# Debian's utf8proc has no CMake package.
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
find_library(UTF8PROC_LIBRARY utf8proc)
if(NOT UTF8PROC_INCLUDE_DIR OR NOT UTF8PROC_LIBRARY)
  string(APPEND missing_packages " libutf8proc-dev")
endif()
add_library(utf8proc INTERFACE IMPORTED)
target_include_directories(utf8proc INTERFACE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(utf8proc INTERFACE ${UTF8PROC_LIBRARY})

gridmate_require(BZip2 libbz2-dev)
gridmate_require(LibArchive libarchive-dev)
gridmate_require(LibLZMA liblzma-dev)
gridmate_require(ZLIB zlib1g-dev)
gridmate_require(zstd libzstd-dev)
if(missing_packages)
  message(FATAL_ERROR "gridmate needs libraries that are missing. On Debian and Ubuntu, run\n"
                      "  sudo apt-get install${missing_packages}\n")
endif()
set(GRIDMATE_CODECS LibArchive::LibArchive BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB
                    zstd::libzstd_shared)

# Debian has no Apache Arrow, and most CUDA toolkits have too old an nvml.h, or none.
set(fetched ${PROJECT_SOURCE_DIR}/build-tools)
set(wheels nvml)
if(GRIDMATE_PARQUET)
  find_package(Parquet QUIET) # asked for 21, it would refuse every later version
  if(Parquet_VERSION VERSION_LESS 21)
    set(Parquet_FOUND OFF)
  endif()
endif()
if(NOT Parquet_FOUND)
  list(APPEND wheels pyarrow)
  set(ARROW_INCLUDE_DIR ${fetched}/pyarrow/include)
endif()
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-wheels ${wheels} RESULT_VARIABLE failed)
if(failed)
  list(JOIN wheels " " wheels)
  message(FATAL_ERROR "gridmate needs headers that pip could not get. Install python3-venv. If pip "
                      "cannot reach its index from here, run\n  scripts/fetch-wheels ${wheels}\n"
                      "on a like machine where it can, and copy the folder build-tools/ from there.")
endif()
add_library(nvml_header INTERFACE IMPORTED)
target_include_directories(nvml_header INTERFACE ${fetched}/nvml/include)

# Arrow's C structures need no library. A copy keeps the rest of that folder off the include path:
# in a conda environment, it has another fmt and oneTBB.
configure_file(${ARROW_INCLUDE_DIR}/arrow/c/abi.h generated/arrow_abi/arrow/c/abi.h COPYONLY)
add_library(arrow_abi INTERFACE IMPORTED)
target_include_directories(arrow_abi INTERFACE ${PROJECT_BINARY_DIR}/generated/arrow_abi)
