# Parquet and Arrow IPC are in a module beside the command, which loads it only when it needs to.
if(NOT GRIDMATE_PARQUET)
  return()
endif()

find_package(Parquet 21 QUIET)
if(Parquet_FOUND)
  get_target_property(parquet_library Parquet::parquet_shared LOCATION)
  cmake_path(GET parquet_library PARENT_PATH parquet_folder)
  # An Arrow from conda needs the newer libstdc++ beside it, and a process can have only one.
  if(EXISTS ${parquet_folder}/../conda-meta)
    list(APPEND CMAKE_BUILD_RPATH ${parquet_folder})
    set(GRIDMATE_COMMAND_RPATH ${parquet_folder})
  endif()
else()
  set(wheel ${PROJECT_SOURCE_DIR}/build-tools/pyarrow)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-arrow ${wheel})
  file(GLOB GRIDMATE_ARROW_LIBRARIES ${wheel}/libarrow.so.* ${wheel}/libparquet.so.*)
  if(NOT GRIDMATE_ARROW_LIBRARIES)
    message(WARNING "gridmate: leaving Parquet out, since pip could not get the pyarrow wheel. "
                    "Install python3-venv and build again where pip reaches its index, or give "
                    "-DParquet_ROOT for an Apache Arrow of your own")
    return()
  endif()
  set(GRIDMATE_ARROW_LICENSES ${wheel}/licenses/)
  add_library(Parquet::parquet_shared INTERFACE IMPORTED)
  target_include_directories(Parquet::parquet_shared INTERFACE ${wheel}/include)
  target_link_libraries(Parquet::parquet_shared INTERFACE ${GRIDMATE_ARROW_LIBRARIES})
endif()

add_library(gridmate_parquet MODULE
  host/formats/arrow/files/ipc.cpp host/formats/arrow/files/main.cpp
  host/formats/arrow/files/parquet.cpp host/formats/output/arrow/main.cpp)
target_link_libraries(gridmate_parquet PRIVATE Parquet::parquet_shared)
target_link_options(gridmate_parquet PRIVATE $<$<CONFIG:Release>:LINKER:--no-undefined>)
set_target_properties(gridmate_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                  INSTALL_RPATH $ORIGIN)
