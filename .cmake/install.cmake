# The headers, the CMake package, the pkg-config file and CPack's archive. All of it can be moved after installing.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/symshape)
install(DIRECTORY include/symshape TYPE INCLUDE)
install(TARGETS symshape EXPORT symshape-targets)
install(EXPORT symshape-targets NAMESPACE symshape:: DESTINATION ${package_folder})
# No release breaks a program, so any later one will do.
write_basic_package_version_file(symshape-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES .cmake/symshape-config.cmake .cmake/symshape-parts.cmake
  ${PROJECT_BINARY_DIR}/symshape-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_pc ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(.cmake/symshape.pc.in symshape.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/symshape.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
