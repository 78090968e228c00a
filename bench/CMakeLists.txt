find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "gridmate: the benchmarks need libbenchmark-dev; leaving them out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridmate_bench ${sources} ../tests/support/scratch.cpp)
target_link_libraries(gridmate_bench PRIVATE gridmate_jobs benchmark::benchmark_main)

add_executable(gridmate_coordinator_bench coordinator/main.cpp)
target_link_libraries(gridmate_coordinator_bench PRIVATE gridmate_jobs)

add_executable(gridmate_random_games random_games/main.cpp)
target_link_libraries(gridmate_random_games PRIVATE gridmate_formats gridmate_cpu)
