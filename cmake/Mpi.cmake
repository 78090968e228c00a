# MPI is in modules beside the command, which loads one only when a launcher has started it.
if(NOT GRIDMATE_MPI)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "gridmate: runs on many machines need MPI (libopenmpi-dev or libmpich-dev); "
                 "leaving them out")
  return()
endif()

function(gridmate_mpi_module name library)
  add_library(${name} MODULE host/cluster/mpi/main.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  target_compile_definitions(${name} PRIVATE MPICH_SKIP_MPICXX)
  set_property(TARGET ${name} PROPERTY LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

gridmate_mpi_module(gridmate_mpi MPI::MPI_CXX)

# Open MPI and MPICH have different ABIs. Where both are installed, each launcher gets its own.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND MPI_CXX_LIBRARIES MATCHES "openmpi")
  pkg_check_modules(MPICH QUIET IMPORTED_TARGET mpich)
  if(MPICH_FOUND)
    gridmate_mpi_module(gridmate_mpich PkgConfig::MPICH)
  endif()
endif()
