# Installs the command, and its modules where host/system/module.cpp looks for them. In a wheel,
# pip moves both to the same places below the environment's root.
if(SKBUILD)
  set(command_folder ${SKBUILD_SCRIPTS_DIR})
  set(module_folder ${SKBUILD_DATA_DIR}/lib/gridmate)
  # auditwheel moves the command beside the package, and its run paths hold only there.
  if(GRIDMATE_FOR_AUDITWHEEL)
    set(module_folder gridmate)
  endif()
else()
  include(GNUInstallDirs)
  set(command_folder ${CMAKE_INSTALL_BINDIR})
  set(module_folder ${CMAKE_INSTALL_BINDIR}/../lib/gridmate)
  cmake_path(NORMAL_PATH module_folder)
endif()

# Libraries from outside the system's folders are found again where they were at build time.
# The variable serves the targets that are yet to be made.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET gridmate APPEND PROPERTY INSTALL_RPATH ${GRIDMATE_COMMAND_RPATH})

foreach(target gridmate gridmate_mpi gridmate_mpich gridmate_parquet)
  if(TARGET ${target})
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target} RUNTIME DESTINATION ${command_folder}
                              LIBRARY DESTINATION ${module_folder})
  endif()
endforeach()

# The libraries from the pyarrow wheel go beside the module that needs them.
if(GRIDMATE_ARROW_LIBRARIES)
  install(FILES ${GRIDMATE_ARROW_LIBRARIES} DESTINATION ${module_folder})
  install(DIRECTORY ${GRIDMATE_ARROW_LICENSES} DESTINATION ${module_folder}/arrow-licenses)
endif()
