# A prefix that can be moved, and a Debian package of it.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(hypercircle_program PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS hypercircle_program RUNTIME COMPONENT runtime)
install(
  TARGETS hypercircle hypercircle_plugin
  EXPORT hypercircleTargets
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY plugins/examples TYPE DOC COMPONENT development)

# The build tree gets the same package, so that a plugin can be built without installing.
set(package_files ${PROJECT_BINARY_DIR}/lib/cmake/hypercircle)
set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/hypercircle)
foreach(file hypercircleConfig.cmake AddPlugin.cmake plugin.map)
  configure_file(cmake/${file} ${package_files}/${file} COPYONLY)
  install(FILES cmake/${file} DESTINATION ${package_destination} COMPONENT development)
endforeach()
write_basic_package_version_file(${package_files}/hypercircleConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${package_files}/hypercircleConfigVersion.cmake DESTINATION ${package_destination}
        COMPONENT development)
export(EXPORT hypercircleTargets NAMESPACE hypercircle::
       FILE ${package_files}/hypercircleTargets.cmake)
install(EXPORT hypercircleTargets NAMESPACE hypercircle:: DESTINATION ${package_destination}
        COMPONENT development)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hypercircle developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The public headers include Eigen's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
set(CPACK_PACKAGE_DESCRIPTION "The program, the C++ library and the solver plugins.")
if(PROJECT_IS_TOP_LEVEL)
  include(CPack)
endif()
