# Usage: cmake -DROOT=SOURCE_FOLDER -DOUTPUT=FILE.c -P Page.cmake
# Turns the viewer's page into three strings of C.
#
# A report is one file, so the page's modules become one script: each comes after those that it
# imports, and loses its import lines and the word "export". So no two may declare the same name.

set(libraries color dispatch ease timer selection interpolate transition drag zoom array format scale)
set(modules dom format server state table flame call figures tracks timeline gestures search main)

set(script "")
foreach(library ${libraries})
    file(READ ${ROOT}/third_party/d3/d3-${library}.min.js text)
    string(APPEND script "${text}\n")
endforeach()
file(READ ${ROOT}/third_party/d3-flame-graph/d3-flamegraph.min.js text)
string(APPEND script "${text}\n(() => {\n\"use strict\";\n")
foreach(module ${modules})
    file(READ ${ROOT}/src/page/${module}.js text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND script "${text}")
endforeach()
string(APPEND script "})();\n")
file(READ ${ROOT}/src/page/body.html body)
file(READ ${ROOT}/src/page/style.css style)

file(WRITE ${OUTPUT}.c "")
foreach(name body style script)
    file(WRITE ${OUTPUT}.part "${${name}}")
    file(READ ${OUTPUT}.part digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," digits "${digits}")
    file(APPEND ${OUTPUT}.c "const unsigned char tl_page_${name}[] = {${digits}0};\n")
endforeach()
file(REMOVE ${OUTPUT}.part)
file(RENAME ${OUTPUT}.c ${OUTPUT})
