"""Shared libraries for the seeds of several targets."""

from support import run


def library(machine, bits, order, sections):
    return run("yaml2obj", text=False, input=f"""--- !ELF
FileHeader: {{Class: ELFCLASS{bits}, Data: ELFDATA2{order}, Type: ET_DYN, Machine: EM_{machine}}}
Sections: [{sections}]
DynamicSymbols: [{{Name: puts}}]
""".encode()).stdout
