# What -fsanitize=fuzzer-no-link stands for. Under that name, it would need a precompiled header of its own.
set(coverage -fsanitize-coverage=inline-8bit-counters,indirect-calls,trace-cmp,pc-table,stack-depth)
target_compile_options(gridmate_formats PRIVATE ${coverage})
target_compile_options(gridmate_label PRIVATE ${coverage})

file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/datasets/* where.txt)
list(JOIN samples "," samples)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gridmate_formats)
  target_compile_options(${name} PRIVATE ${coverage})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  gridmate_compile_quickly(${name})
  add_dependencies(fuzzers ${name})
  # In so short a run, weighing the inputs by their entropy would take most of the time.
  add_test(NAME fuzz/${name} COMMAND ${name}
           -seed=1 -runs=3000 -entropic=0 -max_len=1024 -malloc_limit_mb=8192 -seed_inputs=${samples})
endforeach()
target_link_libraries(packed_fuzzer PRIVATE gridmate_label)
target_link_libraries(where_fuzzer PRIVATE gridmate_label)
