# Finds a library that gridmate cannot do without, or names the package to install.
macro(gridmate_require name package)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${name} is missing. Install ${package}, or run `make`, which does.")
  endif()
endmacro()

gridmate_require(CLI11 libcli11-dev)
gridmate_require(fmt libfmt-dev)
gridmate_require(TBB libtbb-dev)
