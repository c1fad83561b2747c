# What `cmake --install` and CPack give. Nothing in it names the prefix, so it can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tool)
set(libraries traceloom_core)
set(packages traceloom-core)
if(NOT TRACELOOM_CORE_ONLY)
    list(APPEND libraries traceloom)
    list(APPEND packages traceloom)
endif()

foreach(library ${libraries})
    set_target_properties(${library}_shared PROPERTIES INSTALL_RPATH $ORIGIN)
    install(TARGETS ${library}_shared EXPORT traceloom)
    install(TARGETS ${library}_static)
endforeach()
install(DIRECTORY include/ TYPE INCLUDE)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/traceloom)
install(EXPORT traceloom NAMESPACE traceloom:: FILE traceloom-config.cmake
    DESTINATION ${cmake_folder})
write_basic_package_version_file(traceloom-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/traceloom-config-version.cmake DESTINATION ${cmake_folder})

file(RELATIVE_PATH headers_from_libraries
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(package ${packages})
    configure_file(packaging/${package}.pc.in ${package}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(shared_folder ${CMAKE_INSTALL_DATADIR}/traceloom)
install(DIRECTORY src/target DESTINATION ${shared_folder} PATTERN CMakeLists.txt EXCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

if(NOT TARGET traceloom)
    return()
endif()

install(TARGETS traceloom)
# These have OpenCSD's names, so they stay out of the search paths.
install(TARGETS trc_pkt_lister DESTINATION ${CMAKE_INSTALL_LIBDIR}/traceloom/compat)
if(TARGET opencsd_c_api)
    install(TARGETS opencsd_c_api DESTINATION ${CMAKE_INSTALL_LIBDIR}/traceloom/compat)
endif()
install(FILES packaging/traceloom.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME traceloom
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY examples/demo/snapshot/ DESTINATION ${shared_folder}/example)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY third_party TYPE DOC PATTERN *.js EXCLUDE)

# The Python package is installed only by name, since few prefixes are on Python's path.
set(python_folder lib/python3/dist-packages/traceloom)
install(DIRECTORY ${PROJECT_BINARY_DIR}/python/traceloom/ DESTINATION ${python_folder}
    COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE PATTERN *.so.* EXCLUDE)
file(RELATIVE_PATH libraries_from_python
    ${CMAKE_INSTALL_PREFIX}/${python_folder} ${CMAKE_INSTALL_FULL_LIBDIR})
traceloom_link_libraries_into(${PROJECT_BINARY_DIR}/python/links ${libraries_from_python})
install(DIRECTORY ${PROJECT_BINARY_DIR}/python/links/ DESTINATION ${python_folder}
    COMPONENT python EXCLUDE_FROM_ALL)
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/python3-traceloom
    COMPONENT python EXCLUDE_FROM_ALL)

include(${CMAKE_CURRENT_LIST_DIR}/Debian.cmake)
