include_directories(${PROJECT_SOURCE_DIR})

add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror=switch>
                    $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # On units this large, collecting its garbage takes GCC a tenth of its time.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=1000000>)
endif()
# Looking for all these takes the compiler a fifteenth of its time, which only developers need spend.
if(GRIDMATE_WERROR)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror;-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 warns about "a" + std::string (its bug 105329).
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
  endif()
endif()

# Without this, ccache keeps nothing that uses a precompiled header.
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros)
endif()

# Most of a source file's time goes to its headers, so those of a target are compiled as one unit.
# A file with options of its own stays apart.
option(CMAKE_UNITY_BUILD "Compile the sources of each target together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# One compilation serves the command and the shared libraries. Hidden symbols cannot be interposed,
# so they are inlined and called as directly as in a program.
function(gridmate_make_shareable target)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fPIC>)
  set_target_properties(${target} PROPERTIES
    VISIBILITY_INLINES_HIDDEN ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()

# Builds the sources below `folder` as the library gridmate_<name>, linked to the other arguments.
function(gridmate_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/arrow/files/") # programs and modules
  add_library(gridmate_${name} STATIC ${sources})
  target_link_libraries(gridmate_${name} PUBLIC ${ARGN})
  set_property(TARGET gridmate_${name} PROPERTY POSITION_INDEPENDENT_CODE ON)
  gridmate_make_shareable(gridmate_${name})
endfunction()

# A precompiled header must be built with the options of its users, so there is one for the targets
# that are optimised fully, and one for the others.
function(gridmate_use_headers headers)
  if(NOT TARGET ${headers})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cpp CONTENT "")
    add_library(${headers} OBJECT ${PROJECT_BINARY_DIR}/generated/empty.cpp)
    target_link_libraries(${headers} PRIVATE fmt::fmt TBB::tbb)
    target_precompile_headers(${headers} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
    set_property(TARGET ${headers} PROPERTY UNITY_BUILD OFF)
    gridmate_make_shareable(${headers})
  endif()
  foreach(target IN LISTS ARGN)
    gridmate_make_shareable(${target})
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endforeach()
endfunction()

# For targets where a job's time does not go, which take twice as long to optimise fully.
function(gridmate_compile_quickly)
  gridmate_use_headers(gridmate_quick_headers ${ARGN})
  foreach(target gridmate_quick_headers ${ARGN})
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  endforeach()
endfunction()

# The same for those sources of a layer that match the pattern. They become a unit of their own.
function(gridmate_compile_some_quickly layer pattern)
  get_target_property(sources ${layer} SOURCES)
  set(chosen ${sources})
  list(FILTER chosen INCLUDE REGEX ${pattern})
  list(REMOVE_ITEM sources ${chosen})
  add_library(${layer}_quick OBJECT ${chosen})
  target_link_libraries(${layer}_quick PRIVATE $<TARGET_PROPERTY:${layer},LINK_LIBRARIES>)
  gridmate_compile_quickly(${layer}_quick)
  set_property(TARGET ${layer} PROPERTY SOURCES ${sources} $<TARGET_OBJECTS:${layer}_quick>)
endfunction()

# Of the copies of an inline function, the linker keeps the first. That must be an optimised one.
function(gridmate_link_fastest_first target)
  foreach(layer cpu formats label stream perft boards system)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:gridmate_${layer}>)
  endforeach()
endfunction()

# A shared object shows only the symbols that match, and none of the templates that it has used.
function(gridmate_export target)
  set(script ${PROJECT_BINARY_DIR}/generated/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:--exclude-libs,ALL)
endfunction()

# CMake cannot yet join CUDA sources. A process loads only the units whose kernels it launches.
function(gridmate_join_cuda target unit pattern)
  get_target_property(sources ${target} SOURCES)
  set(joined ${sources})
  list(FILTER joined INCLUDE REGEX "^${PROJECT_SOURCE_DIR}/${pattern}")
  list(REMOVE_ITEM sources ${joined})
  list(TRANSFORM joined REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN joined "" text)
  file(CONFIGURE OUTPUT generated/${unit}.cu CONTENT "${text}")
  set_property(TARGET ${target} PROPERTY SOURCES ${sources} ${PROJECT_BINARY_DIR}/generated/${unit}.cu)
endfunction()
