# Its headers are found before oneTBB's. One that is not listed here fails to compile beside them.
foreach(name enumerable_thread_specific global_control parallel_for parallel_pipeline parallel_sort
             task task_arena task_group)
  file(CONFIGURE OUTPUT include/tbb/${name}.h CONTENT "#include \"tests/tsan/tbb.hpp\"\n")
endforeach()
add_library(gridmate_plain_tbb STATIC tbb.cpp)
target_include_directories(gridmate_plain_tbb PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
add_library(TBB::tbb ALIAS gridmate_plain_tbb)
