# Syzygy tables are read through Fathom, where it is installed.
find_path(FATHOM_INCLUDE_DIR tbprobe.h)
find_library(FATHOM_LIBRARY fathom)
if(NOT FATHOM_INCLUDE_DIR OR NOT FATHOM_LIBRARY)
  message(STATUS "gridmate: --syzygy needs Fathom (libfathom-dev); leaving it out")
  return()
endif()

target_include_directories(gridmate_jobs SYSTEM PRIVATE ${FATHOM_INCLUDE_DIR})
target_link_libraries(gridmate_jobs PRIVATE ${FATHOM_LIBRARY})
set_property(SOURCE host/jobs/label/tablebase.cpp PROPERTY COMPILE_DEFINITIONS GRIDMATE_HAS_FATHOM)
