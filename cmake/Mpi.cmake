# MPI is in a module beside the command, which loads it only when a launcher has started it.
if(NOT GRIDMATE_MPI)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "gridmate: runs on many machines need MPI (libopenmpi-dev); leaving them out")
  return()
endif()

add_library(gridmate_mpi MODULE host/cluster/mpi/main.cpp)
target_link_libraries(gridmate_mpi PRIVATE MPI::MPI_CXX)
set_property(TARGET gridmate_mpi PROPERTY LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
