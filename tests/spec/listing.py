"""Decodes a trace in every way, and gives its elements as short lines such as "1000-1008 E"."""

import json

from support import BUILD, EMULATOR, TestCase, run


def line(element):
    if element["kind"] == "range":
        return f"{element['start'][2:]}-{element['end'][2:]} {'NE'[element['taken']]}"
    return " ".join(name if value is True else str(value).removeprefix("0x")
                    for name, value in element.items() if name not in ("id", "offset"))


class SpecCase(TestCase):
    protocol = "etmv4"
    core = "ARM-AA64"
    registers = {}
    code = b""
    emulator = EMULATOR

    def elements(self, trace, code=None, base=0x1000, protocol=None, core=None, flags=0,
                 **registers):
        folder = self.scratch()
        (folder / "trace").write_bytes(trace)
        (folder / "code").write_bytes(self.code if code is None else code)
        settings = [word for pair in {**self.registers, **registers}.items() for word in pair]
        output = run(*self.emulator, BUILD / "tests/every_way", protocol or self.protocol,
                     core or self.core, flags, folder / "trace", folder / "code", base, *settings)
        return [json.loads(text) for text in output.stdout.splitlines()]

    def assert_listing(self, elements, expected):
        self.assertEqual([line(element) for element in elements],
                         [text.strip() for text in expected.split(";") if text.strip()])
