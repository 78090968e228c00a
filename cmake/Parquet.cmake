# The Parquet writer is a module beside the command, which loads it only when it is asked for.
if(NOT GRIDMATE_PARQUET)
  return()
endif()

find_package(Parquet QUIET)
if(NOT Parquet_FOUND)
  message(STATUS "gridmate: Parquet output needs Apache Arrow (libparquet); leaving it out")
  return()
endif()

add_library(gridmate_parquet MODULE host/formats/output/parquet/main.cpp)
target_link_libraries(gridmate_parquet PRIVATE Parquet::parquet_shared)
target_link_options(gridmate_parquet PRIVATE LINKER:--no-undefined)
set_property(TARGET gridmate_parquet PROPERTY LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# An Arrow from conda needs the newer libstdc++ beside it, and a process can have only one.
get_target_property(parquet_library Parquet::parquet_shared LOCATION)
cmake_path(GET parquet_library PARENT_PATH parquet_folder)
if(EXISTS ${parquet_folder}/../conda-meta)
  list(APPEND CMAKE_BUILD_RPATH ${parquet_folder})
  set(GRIDMATE_COMMAND_RPATH ${parquet_folder})
endif()
if(NOT parquet_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  set_property(TARGET gridmate_parquet PROPERTY INSTALL_RPATH ${parquet_folder})
endif()
