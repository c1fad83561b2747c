find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CAPTURE REQUIRED IMPORTED_TARGET inih libelf libdw libzstd liblzma zlib expat minizip)
pkg_check_modules(CAPSTONE REQUIRED capstone)
string(REGEX MATCH "^[0-9]+" capstone_major ${CAPSTONE_VERSION})
set(TRACELOOM_CAPSTONE_PACKAGE libcapstone${capstone_major} PARENT_SCOPE)
set_source_files_properties(code/disassembler.c PROPERTIES COMPILE_DEFINITIONS
    TL_CAPSTONE_LIBRARY="${CAPSTONE_LIBDIR}/libcapstone.so.${capstone_major}")
find_library(DEMANGLER NAMES iberty_pic iberty REQUIRED)
find_path(DEMANGLER_HEADERS libiberty/demangle.h REQUIRED)

set(page_source ${CMAKE_CURRENT_BINARY_DIR}/page_files.c)
file(GLOB page_files ${PROJECT_SOURCE_DIR}/src/page/*.*
    ${PROJECT_SOURCE_DIR}/third_party/*/*.js)
add_custom_command(OUTPUT ${page_source}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${page_source}
        -P ${PROJECT_SOURCE_DIR}/cmake/Page.cmake
    DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/Page.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
traceloom_library(traceloom traceloom ${sources} ${page_source})
target_include_directories(traceloom_objects SYSTEM PRIVATE ${DEMANGLER_HEADERS} ${CAPSTONE_INCLUDE_DIRS})
target_compile_definitions(traceloom_objects PRIVATE ${TRACELOOM_POSIX} _XOPEN_SOURCE=700)
target_link_libraries(traceloom_objects PRIVATE PkgConfig::CAPTURE)
foreach(kind static shared)
    target_link_libraries(traceloom_${kind}
        PUBLIC traceloom_core_${kind}
        PRIVATE PkgConfig::CAPTURE Threads::Threads ${DEMANGLER} ${CMAKE_DL_LIBS})
endforeach()
