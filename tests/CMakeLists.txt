# Each tests/core/*_test.c and tests/api/*_test.c is a cmocka program, and each
# tests/*/test_*.py a unittest module that finds the build through TRACELOOM_BUILD.
# A module's tests that are marked @needs_cross run apart, under the label "cross".

add_library(test_framework INTERFACE)
if(CMAKE_CROSSCOMPILING)
    target_include_directories(test_framework SYSTEM INTERFACE support/cross)
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
    target_link_libraries(test_framework INTERFACE PkgConfig::CMOCKA)
endif()

# Any further arguments are properties of each test.
function(traceloom_unit_tests folder library)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.c)
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_executable(${name} ${source})
        target_compile_definitions(${name} PRIVATE ${TRACELOOM_POSIX})
        target_include_directories(${name} PRIVATE
            ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src/common)
        target_link_libraries(${name} PRIVATE ${library} test_framework)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${folder} ${ARGN})
    endforeach()
endfunction()

function(traceloom_python_test name script label part)
    set(environment
        TRACELOOM_PART=${part}
        TRACELOOM_BUILD=${PROJECT_BINARY_DIR}
        TRACELOOM_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}
        TRACELOOM_SANITIZE=${TRACELOOM_SANITIZE}
        TRACELOOM_PYTHON=${TRACELOOM_PYTHON}
        # A finding must not pass for an expected exit status of 1.
        ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66
        PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tools:${PROJECT_BINARY_DIR}/python)
    add_test(NAME ${name} COMMAND ${PYTHON} -B ${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 77 LABELS ${label} ENVIRONMENT "${environment}")
endfunction()

function(traceloom_python_tests folder)
    file(GLOB modules CONFIGURE_DEPENDS ${folder}/test_*.py)
    foreach(module ${modules})
        get_filename_component(name ${module} NAME_WE)
        traceloom_python_test(${folder}/${name} ${module} ${folder} native)
        file(STRINGS ${module} marks REGEX "@needs_cross")
        if(marks)
            traceloom_python_test(${folder}/${name}/cross ${module} cross cross)
        endif()
    endforeach()
endfunction()

find_program(PYTHON python3 REQUIRED)

set(output ${PROJECT_SOURCE_DIR}/src/cli/output)
add_executable(every_way tools/every_way.c ${output}/element.c)
add_executable(classify tools/classify.c)
foreach(tool every_way classify)
    target_include_directories(${tool} PRIVATE ${output}/.. ${PROJECT_SOURCE_DIR}/src/common)
    target_link_libraries(${tool} PRIVATE traceloom_core_static)
endforeach()

traceloom_unit_tests(core traceloom_core_static)
traceloom_python_tests(spec)
if(NOT TRACELOOM_CORE_ONLY)
    # These link the shared library, so they can reach nothing that it does not export.
    set(inputs ${CMAKE_CURRENT_BINARY_DIR}/api_inputs)
    file(MAKE_DIRECTORY ${inputs})
    traceloom_python_test(api/inputs ${CMAKE_CURRENT_SOURCE_DIR}/api/inputs.py api native ${inputs})
    set_tests_properties(api/inputs PROPERTIES FIXTURES_SETUP api_inputs)
    traceloom_unit_tests(api traceloom_shared
        FIXTURES_REQUIRED api_inputs WORKING_DIRECTORY ${inputs})
    if(TARGET opencsd_c_api)
        add_executable(c_api_client tools/c_api_client.c)
        target_link_libraries(c_api_client PRIVATE opencsd_c_api)
        add_executable(c_api_features tools/c_api_features.c)
        target_link_libraries(c_api_features PRIVATE opencsd_c_api)
        add_subdirectory(fuzz)
        traceloom_python_tests(fuzz)
    endif()
    traceloom_unit_tests(target traceloom_target)
    add_executable(fail_allocations tools/fail_allocations.c)
    target_include_directories(fail_allocations PRIVATE ${PROJECT_SOURCE_DIR}/src/common)
    target_link_libraries(fail_allocations PRIVATE traceloom_static)
    foreach(function malloc calloc realloc aligned_alloc strndup)
        target_link_options(fail_allocations PRIVATE -Wl,--wrap=${function})
    endforeach()
    # The benchmark compiles this itself. As a target, it is also checked by the linter.
    add_executable(pull EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tools/bench/pull.c)
    target_link_libraries(pull PRIVATE traceloom_shared)
    add_executable(l3stat_bus tools/l3stat_bus.c)
    target_link_libraries(l3stat_bus PRIVATE traceloom_target)
    foreach(folder cli compat corpus target peers release)
        traceloom_python_tests(${folder})
    endforeach()
    # An interpreter that was built without the sanitizers cannot load a library that has them.
    if(TRACELOOM_PYTHON AND NOT TRACELOOM_SANITIZE)
        set(PYTHON ${TRACELOOM_PYTHON})
        traceloom_python_tests(python)
    endif()
endif()
