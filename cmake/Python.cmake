# The extension module gridmate._native. pyproject.toml adds the package around it.
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "gridmate's module needs Python 3.10 or later with its headers. On Debian "
                      "and Ubuntu, run\n  sudo apt-get install python3-dev\n")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "gridmate's module needs nanobind: run `pip install nanobind`")
endif()

file(GLOB sources CONFIGURE_DEPENDS host/python/*.cpp)
nanobind_add_module(gridmate_python NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
# GCC warns wrongly about nanobind's caster of std::optional.
target_compile_options(gridmate_python PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_link_libraries(gridmate_python PRIVATE gridmate_api)
gridmate_link_fastest_first(gridmate_python)
# Other modules in the process, such as PyTorch's, bring CUDA runtimes of their own.
gridmate_export(gridmate_python PyInit_*)
set_property(TARGET gridmate_python PROPERTY OUTPUT_NAME _native)
if(SKBUILD)
  install(TARGETS gridmate_python LIBRARY DESTINATION gridmate)
endif()
