# Nothing installed names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

function(sinter_targets_under folder type result)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(target IN LISTS targets)
    get_target_property(its_type ${target} TYPE)
    if(its_type STREQUAL type)
      list(APPEND ${result} ${target})
    endif()
  endforeach()
  foreach(child IN LISTS children)
    sinter_targets_under(${child} ${type} ${result})
  endforeach()
  return(PROPAGATE ${result})
endfunction()
sinter_targets_under(${PROJECT_SOURCE_DIR}/src MODULE_LIBRARY plugins)
sinter_targets_under(${PROJECT_SOURCE_DIR} EXECUTABLE programs)
list(FILTER programs INCLUDE REGEX "^sinter-")

# CMake leaves folders inside the checkout, such as that of .deps, out of the paths that it adds itself.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(sinter sinter_core ${plugins} PROPERTIES INSTALL_RPATH "$ORIGIN;${PETSc_LIBRARY_DIRS}")
foreach(target IN LISTS programs)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib};${PETSc_LIBRARY_DIRS}")
endforeach()
set_target_properties(sinter sinter_core ${plugins} ${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(sinter sinter_core PROPERTIES VERSION ${PROJECT_VERSION}
                                                    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(sinter_core PROPERTIES EXPORT_NAME core)

install(TARGETS sinter sinter_core EXPORT SinterTargets)
if(plugins OR programs)
  install(TARGETS ${plugins} ${programs} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY jit/sinter/point jit/sinter/physics DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sinter)
install(FILES LICENSE TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Sinter)
configure_file(cmake/SinterConfig.cmake.in package/SinterConfig.cmake @ONLY)
write_basic_package_version_file(package/SinterConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT SinterTargets NAMESPACE Sinter:: DESTINATION ${package})
install(FILES cmake/SinterPetsc.cmake ${PROJECT_BINARY_DIR}/package/SinterConfig.cmake
              ${PROJECT_BINARY_DIR}/package/SinterConfigVersion.cmake DESTINATION ${package})

# Build systems compare this with the release of libCEED that they need.
set(ceed_version 0.12.0)
file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(name sinter ceed)
  configure_file(cmake/${name}.pc.in package/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
