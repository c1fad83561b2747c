file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(traceloom ${sources})
set_target_properties(traceloom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(traceloom PRIVATE ${TRACELOOM_POSIX})
target_include_directories(traceloom PRIVATE . ${PROJECT_SOURCE_DIR}/src/common)
target_link_libraries(traceloom PRIVATE traceloom_static)

find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTP REQUIRED libmicrohttpd>=0.9.71)
set_source_files_properties(server/http.c PROPERTIES COMPILE_DEFINITIONS
    CLI_HTTP_LIBRARY="libmicrohttpd.so.12")
target_include_directories(traceloom SYSTEM PRIVATE ${HTTP_INCLUDE_DIRS})
