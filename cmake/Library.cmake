# libgridmate.so and its CMake package. The layers and their libraries are private to it, so a
# program that uses it needs none of their headers.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(gridmate_library SHARED)
gridmate_link_fastest_first(gridmate_library)
target_sources(gridmate_library PRIVATE $<TARGET_OBJECTS:gridmate_api>)
add_library(gridmate::gridmate ALIAS gridmate_library)
target_link_libraries(gridmate_library PRIVATE gridmate_jobs)
# A job that is slow to stop outlives its caller, so the code must stay loaded.
target_link_options(gridmate_library PRIVATE LINKER:-z,nodelete)
gridmate_export(gridmate_library _ZN8gridmate* _ZNK8gridmate* _ZT?N8gridmate*)
target_compile_features(gridmate_library INTERFACE cxx_std_17)
target_include_directories(gridmate_library INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(gridmate_library PROPERTIES
  OUTPUT_NAME gridmate EXPORT_NAME gridmate
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_dependencies(gridmate gridmate_library) # whoever has built the command can install

# For clang-tidy. CI builds the example as a project of its own, against an installed copy.
add_executable(gridmate_example EXCLUDE_FROM_ALL examples/cpp/outcomes.cpp)
target_link_libraries(gridmate_example PRIVATE gridmate::gridmate)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gridmate)
write_basic_package_version_file(gridmateConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS gridmate_library EXPORT gridmate)
install(FILES include/gridmate/gridmate.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gridmate)
install(FILES core/array.hpp core/error.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gridmate/core)
install(EXPORT gridmate NAMESPACE gridmate:: FILE gridmateConfig.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/gridmateConfigVersion.cmake DESTINATION ${package_folder})
