"""A line program with a function that the linker dropped."""

from tracegen import dwarf


def line_program():
    function = dwarf.Function("f", ("a.c", 1), 0x1000, [("a.c", 2), ("b.h", 900), ("a.c", 3)])
    data = dwarf.sections([function, function._replace(address=0)])[-1].data
    return data + bytes(len(data) % 2)


def seeds():
    return [line_program()]
