# The two packages that CPack makes: traceloom and python3-traceloom.

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL tool python)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The traceloom project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Decoder and profiler for Arm CoreSight trace and SoC logs")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_TOOL_PACKAGE_NAME traceloom)
set(CPACK_DEBIAN_TOOL_DESCRIPTION
    "It turns a chip's trace into what ran, when, and where the time went.")
set(CPACK_DEBIAN_TOOL_PACKAGE_SHLIBDEPS ON)
# These are loaded on demand.
set(CPACK_DEBIAN_TOOL_PACKAGE_DEPENDS
    "${TRACELOOM_CAPSTONE_PACKAGE}, libmicrohttpd12 | libmicrohttpd12t64")
set(CPACK_DEBIAN_TOOL_PACKAGE_SUGGESTS libdebuginfod1)

set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-traceloom)
set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
set(CPACK_DEBIAN_PYTHON_DESCRIPTION
    "This is the Python package, which gives trace as NumPy arrays and sums a fleet's recordings.")
# Its declarations are those of this very library.
set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS
    "traceloom (= ${PROJECT_VERSION}), python3 (>= 3.9), python3-cffi, python3-numpy")
set(CPACK_DEBIAN_PYTHON_PACKAGE_RECOMMENDS "python3-dask, python3-distributed, python3-fsspec")
set(CPACK_DEBIAN_PYTHON_PACKAGE_SUGGESTS python3-pandas)
set(CPACK_DEBIAN_PYTHON_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/packaging/python/postinst ${PROJECT_SOURCE_DIR}/packaging/python/prerm)
set(CPACK_DEBIAN_PYTHON_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
