# Parquet and Arrow IPC are in a module beside the command, which loads it only when it needs to.
if(NOT GRIDMATE_PARQUET)
  return()
endif()

add_library(parquet_libraries INTERFACE IMPORTED)
if(Parquet_FOUND)
  target_link_libraries(parquet_libraries INTERFACE Parquet::parquet_shared)
  get_target_property(parquet_library Parquet::parquet_shared LOCATION)
  cmake_path(GET parquet_library PARENT_PATH parquet_folder)
  # An Arrow from conda needs the newer libstdc++ beside it, and a process can have only one.
  if(EXISTS ${parquet_folder}/../conda-meta)
    list(APPEND CMAKE_BUILD_RPATH ${parquet_folder})
    set(GRIDMATE_COMMAND_RPATH ${parquet_folder})
  endif()
else()
  file(GLOB GRIDMATE_ARROW_LIBRARIES ${fetched}/pyarrow/lib*.so.*)
  set(GRIDMATE_ARROW_LICENSES ${fetched}/pyarrow/licenses/)
  target_include_directories(parquet_libraries INTERFACE ${ARROW_INCLUDE_DIR})
  target_link_libraries(parquet_libraries INTERFACE ${GRIDMATE_ARROW_LIBRARIES})
endif()

add_library(gridmate_parquet MODULE
  host/formats/arrow/files/ipc.cpp host/formats/arrow/files/main.cpp
  host/formats/arrow/files/parquet.cpp host/formats/output/arrow/main.cpp)
target_link_libraries(gridmate_parquet PRIVATE parquet_libraries)
target_link_options(gridmate_parquet PRIVATE $<$<CONFIG:Release>:LINKER:--no-undefined>)
set_target_properties(gridmate_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                  INSTALL_RPATH $ORIGIN)
