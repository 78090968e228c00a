# Syzygy tables are read through Fathom, where it is installed.
find_path(FATHOM_INCLUDE_DIR tbprobe.h)
find_library(FATHOM_LIBRARY fathom)
if(NOT FATHOM_INCLUDE_DIR OR NOT FATHOM_LIBRARY)
  message(STATUS "gridmate: --syzygy needs Fathom (libfathom-dev); leaving it out")
  return()
endif()

target_include_directories(gridmate_label SYSTEM PRIVATE ${FATHOM_INCLUDE_DIR})
target_link_libraries(gridmate_label PRIVATE ${FATHOM_LIBRARY})
target_compile_definitions(gridmate_label PRIVATE GRIDMATE_HAS_FATHOM)
