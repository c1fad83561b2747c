# Lays the Python package out in python/traceloom of the build. It has no compiled part of its own,
# so this needs neither Python nor any of its packages.

set(package ${CMAKE_CURRENT_BINARY_DIR}/traceloom)
file(MAKE_DIRECTORY ${package})

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/traceloom
    traceloom/*.py traceloom/py.typed)
foreach(module ${modules})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/traceloom/${module})
    add_custom_command(OUTPUT ${package}/${module} DEPENDS ${source}
        COMMAND ${CMAKE_COMMAND} -E copy ${source} ${package}/${module})
    list(APPEND outputs ${package}/${module})
endforeach()

# The declarations are the public headers, preprocessed. CFFI knows the standard types and cannot
# parse the standard headers, so empty files stand for those.
set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/standard_headers)
file(MAKE_DIRECTORY ${stand_ins})
foreach(header stdbool stddef stdint string)
    if(NOT EXISTS ${stand_ins}/${header}.h)
        file(TOUCH ${stand_ins}/${header}.h)
    endif()
endforeach()
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
add_custom_command(OUTPUT ${package}/_api.h DEPENDS ${headers}
    COMMAND ${CMAKE_COMMAND} -E remove ${package}/_parsed.py
    COMMAND ${CMAKE_C_COMPILER} -E -P -nostdinc -I${stand_ins} -I${PROJECT_SOURCE_DIR}/include
        ${PROJECT_SOURCE_DIR}/include/traceloom.h -o ${package}/_api.h)
list(APPEND outputs ${package}/_api.h)

# The system's packages serve the system's Python. That may be installed later, so it is not cached.
if(NOT DEFINED TRACELOOM_PYTHON)
    find_program(found_python python3 HINTS /usr/bin)
    set(TRACELOOM_PYTHON ${found_python})
    set(TRACELOOM_PYTHON ${found_python} PARENT_SCOPE)
    unset(found_python CACHE)
endif()

# Where CFFI is at hand it parses the declarations now, and otherwise at each import.
if(TRACELOOM_PYTHON)
    execute_process(COMMAND ${TRACELOOM_PYTHON} -c "import cffi"
        RESULT_VARIABLE lacks_cffi OUTPUT_QUIET ERROR_QUIET)
endif()
if(TRACELOOM_PYTHON AND NOT lacks_cffi)
    add_custom_command(OUTPUT ${package}/_parsed.py
        DEPENDS ${package}/_api.h ${package}/_declarations.py
        COMMAND ${TRACELOOM_PYTHON} -B ${package}/_declarations.py)
    list(APPEND outputs ${package}/_parsed.py)
endif()

# The package loads the libraries that lie in it.
function(traceloom_link_libraries_into folder path_from_there)
    file(MAKE_DIRECTORY ${folder})
    foreach(library libtraceloom libtraceloom-core)
        set(name ${library}.so.${PROJECT_VERSION_MAJOR})
        string(REPLACE // / target ${path_from_there}/${name})
        file(CREATE_LINK ${target} ${folder}/${name} SYMBOLIC)
    endforeach()
endfunction()
traceloom_link_libraries_into(${package} ../..)

add_custom_target(python_package ALL DEPENDS ${outputs})
add_dependencies(python_package traceloom_shared)
