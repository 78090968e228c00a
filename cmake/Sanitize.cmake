# Under a sanitizer, optimising takes longer than the tests, except for the layers that play chess.
# The fuzzers, and the tests that are built with them, also wait on the readers.
set(hot_layers cpu)
if(GRIDMATE_FUZZERS)
  list(APPEND hot_layers formats)
else()
  gridmate_compile_quickly(gridmate_formats)
endif()
gridmate_compile_quickly(gridmate_system gridmate_stream gridmate_label gridmate_boards gridmate_perft)

# The checks make even std::array's operator[] too large to be inlined, which the tests feel most.
foreach(layer core reference)
  target_compile_options(gridmate_${layer} PRIVATE -O1 "SHELL:-mllvm -inline-threshold=1000")
endforeach()
# Hot loops take minutes to compile if they are inlined whole, with the code of each check in place.
foreach(layer IN LISTS hot_layers)
  target_compile_definitions(gridmate_${layer} PRIVATE GRIDMATE_NO_FORCED_INLINING)
  target_compile_options(gridmate_${layer} PRIVATE
                         -O1 "SHELL:-mllvm -asan-instrumentation-with-call-threshold=100")
endforeach()
# After AddressSanitizer's dynamic frame, Clang 14 passes AVX-512 vectors on a misaligned stack.
set_property(SOURCE host/cpu/lanes/lanes_avx512.cpp host/cpu/slab/slabs_avx512.cpp APPEND
             PROPERTY COMPILE_OPTIONS -mllvm -asan-stack-dynamic-alloca=0)
