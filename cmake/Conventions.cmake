# How every target of the project is compiled, and how a library is laid out.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
    -Wformat=2 -Wundef -Wvla -Wwrite-strings)
# Many Intel cores run a loop far slower if one of its jumps crosses a 32-byte boundary.
include(CheckCCompilerFlag)
check_c_compiler_flag(-Wa,-mbranches-within-32B-boundaries TRACELOOM_CAN_ALIGN_JUMPS)
if(TRACELOOM_CAN_ALIGN_JUMPS)
    add_compile_options(-Wa,-mbranches-within-32B-boundaries)
endif()
# A parent project that names no kind of build still wants a fast decoder.
add_compile_options($<$<CONFIG:>:-O2>)
if(TRACELOOM_WERROR)
    add_compile_options(-Werror)
endif()
if(TRACELOOM_SANITIZE)
    add_compile_options(
        -fsanitize=${TRACELOOM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(TL_SANITIZED)
    add_link_options(-fsanitize=${TRACELOOM_SANITIZE})
endif()

# For everything above the core, which itself needs only ISO C.
set(TRACELOOM_POSIX _POSIX_C_SOURCE=200809L _FILE_OFFSET_BITS=64)

# Makes lib<output>.a (target <target>_static) and lib<output>.so (<target>_shared) from one set of
# objects (<target>_objects). The shared library exports what exports.map lists, and
# clients know it as traceloom::traceloom or traceloom::core.
function(traceloom_library target output)
    add_library(${target}_objects OBJECT ${ARGN})
    set_target_properties(${target}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target}_objects PRIVATE -fno-semantic-interposition)
    target_include_directories(${target}_objects PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/common)

    add_library(${target}_static STATIC $<TARGET_OBJECTS:${target}_objects>)
    add_library(${target}_shared SHARED $<TARGET_OBJECTS:${target}_objects>)
    foreach(library ${target}_static ${target}_shared)
        set_target_properties(${library} PROPERTIES OUTPUT_NAME ${output})
        target_include_directories(${library} PUBLIC
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
    endforeach()

    string(REPLACE traceloom_ "" public_name ${target})
    set_target_properties(${target}_shared PROPERTIES EXPORT_NAME ${public_name})
    add_library(traceloom::${public_name} ALIAS ${target}_shared)

    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    set_target_properties(${target}_shared PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
    target_link_options(${target}_shared PRIVATE -Wl,--version-script=${exports})
endfunction()
