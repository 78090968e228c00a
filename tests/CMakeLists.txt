find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "gridmate: the tests need Catch2 (package catch2); leaving them out")
  return()
endif()

set(GRIDMATE_TEST_FILES . CACHE STRING "Build only the tests whose files match; see the tsan preset")
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(FILTER test_files INCLUDE REGEX ${GRIDMATE_TEST_FILES})
if(NOT GRIDMATE_NVML)
  list(REMOVE_ITEM test_files bench/telemetry_test.cpp)
endif()
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_executable(gridmate_tests ${test_files} ${support})
target_link_libraries(gridmate_tests PRIVATE gridmate_api Catch2::Catch2)
# The tests wait on the compiler for longer than on the code that they run.
gridmate_compile_quickly(gridmate_tests)
target_compile_definitions(gridmate_tests PRIVATE $<$<CONFIG:Sanitize>:GRIDMATE_SANITIZED>)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all"
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(faulty_engine engine/faulty_engine.cpp)
target_link_libraries(faulty_engine PRIVATE gridmate_formats gridmate_reference)
gridmate_compile_quickly(faulty_engine)
add_dependencies(gridmate_tests gridmate faulty_engine)

if(GRIDMATE_NVML)
  foreach(driver new old)
    add_library(mock_nvml_${driver} MODULE bench/mock_nvml.cpp)
    target_link_libraries(mock_nvml_${driver} PRIVATE nvml_header)
    set_target_properties(mock_nvml_${driver} PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock_nvml/${driver})
    # It stands for a library that no sanitizer has seen.
    target_compile_options(mock_nvml_${driver} PRIVATE -fno-sanitize=all)
    add_dependencies(gridmate_tests mock_nvml_${driver})
  endforeach()
  target_compile_definitions(mock_nvml_old PRIVATE MOCK_OLD_DRIVER)
endif()

# One test for each file, named like label/job, so that CTest can use all cores.
foreach(file IN LISTS test_files)
  cmake_path(GET file STEM stem)
  string(REPLACE _test.cpp "" name ${file})
  add_test(NAME ${name} COMMAND gridmate_tests --filenames-as-tags "[#${stem}]~[gpu]")
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran")
endforeach()
add_test(NAME gpu COMMAND gridmate_tests "[gpu]")
set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "GPU test skipped")
