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
set_property(SOURCE support/main.cpp PROPERTY COMPILE_OPTIONS -O0 -fno-sanitize=all)

add_executable(faulty_engine engine/faulty_engine.cpp)
target_link_libraries(faulty_engine PRIVATE gridmate_formats gridmate_reference)
add_dependencies(gridmate_tests gridmate faulty_engine)

foreach(driver new old)
  add_library(mock_nvml_${driver} MODULE bench/mock_nvml.cpp)
  set_target_properties(mock_nvml_${driver} PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock_nvml/${driver})
  # It stands for a library that no sanitizer has seen.
  target_compile_options(mock_nvml_${driver} PRIVATE -fno-sanitize=all)
  add_dependencies(gridmate_tests mock_nvml_${driver})
endforeach()
target_compile_definitions(mock_nvml_old PRIVATE MOCK_OLD_DRIVER)

# One test for each file, named like label/job, so that CTest can use all cores.
file(GLOB_RECURSE test_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(file IN LISTS test_files)
  cmake_path(GET file STEM stem)
  string(REPLACE _test.cpp "" name ${file})
  add_test(NAME ${name} COMMAND gridmate_tests --filenames-as-tags "[#${stem}]~[gpu]")
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran")
endforeach()
add_test(NAME gpu COMMAND gridmate_tests "[gpu]")
set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "GPU test skipped")
