# Finds a library that gridmate cannot do without, or names the package to install.
macro(gridmate_require name package)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${name} is missing. Install ${package}, or run `make`, which does.")
  endif()
endmacro()

gridmate_require(cereal libcereal-dev)
gridmate_require(CLI11 libcli11-dev)
gridmate_require(fmt libfmt-dev)
gridmate_require(simdjson libsimdjson-dev)
gridmate_require(TBB libtbb-dev)

gridmate_require(BZip2 libbz2-dev)
gridmate_require(LibArchive libarchive-dev)
gridmate_require(LibLZMA liblzma-dev)
gridmate_require(ZLIB zlib1g-dev)
gridmate_require(zstd libzstd-dev)
set(GRIDMATE_CODECS LibArchive::LibArchive BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB
                    zstd::libzstd_shared)
