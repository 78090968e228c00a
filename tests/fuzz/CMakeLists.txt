target_compile_options(gridmate_formats PRIVATE -fsanitize=fuzzer-no-link)

file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/datasets/*)
list(JOIN samples "," samples)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gridmate_formats)
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
  add_test(NAME fuzz/${name}
           COMMAND ${name} -seed=1 -runs=3000 -max_len=1024 -malloc_limit_mb=8192 -seed_inputs=${samples})
endforeach()
