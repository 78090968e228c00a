find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "gridmate: the tests need Catch2 (package catch2); leaving them out")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(gridmate_tests ${sources})
target_link_libraries(gridmate_tests PRIVATE gridmate_api Catch2::Catch2)
# The tests wait on the compiler for longer than on the code that they run.
target_compile_options(gridmate_tests PRIVATE $<$<CONFIG:Release>:-O1>)
set_property(SOURCE support/main.cpp PROPERTY COMPILE_OPTIONS -O0)

add_executable(faulty_engine engine/faulty_engine.cpp)
target_link_libraries(faulty_engine PRIVATE gridmate_formats gridmate_reference)
add_dependencies(gridmate_tests gridmate faulty_engine)

add_test(NAME host COMMAND gridmate_tests "~[gpu]")
add_test(NAME gpu COMMAND gridmate_tests "[gpu]")
set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "GPU test skipped")
