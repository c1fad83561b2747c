"""No exported symbol, signature, layout or constant changes incompatibly.

A probe library has a variable for each public function and type, so that libabigail also sees those
that no exported function mentions. `test_abi.py --record` writes the baseline for a release.
"""

import re
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from support import BUILD, ROOT, TestCase, main, run

HERE = Path(__file__).resolve().parent
BASELINE, SYMBOLS = HERE / "abi.xml", HERE / "symbols.txt"
# Callers give these structs' sizes, or else the library owns them.
GROWING = (
    r"tl_([a-z]+_options|protocol|region|visitor|buffer|source|clock|origin|code_file|warning"
    r"|function|span_total|summary)")


def exported():
    listed = run("nm", "-D", "--defined-only", BUILD / "libtraceloom-core.so",
                 BUILD / "libtraceloom.so").stdout
    return sorted(re.findall(r" T (\S+)", listed))


def preprocessed():
    return run("cc", "-E", "-P", f"-I{ROOT}/include", ROOT / "include/traceloom.h").stdout


def without_growth(headers):
    """Cuts the structs that may grow to as many members as they were released with.

    A suppression in libabigail would let any other change to a grown struct pass as well.
    """
    released = {each.get("name"): len(each.findall("data-member"))
                for each in ElementTree.parse(BASELINE).iter("class-decl") if len(each)}

    def cut(found):
        members = re.findall(r"[^;]*;", found["body"])[:released.get(found["name"])]
        return f"struct {found['name']} {{{''.join(members)}}}"

    return re.sub(rf"struct (?P<name>{GROWING}) \{{(?P<body>[^{{}}]*)\}}", cut, headers)


def probe(folder, headers):
    types = re.findall(r"(struct|enum) (tl_\w+) \{", headers)
    constants = [
        name for body in re.findall(r"(?m)^enum \{(.*?)\}", headers, re.S)
        for name in re.findall(r"(?:^|,)\s*(TL_\w+)", body)]
    (folder / "probe.c").write_text(
        headers + "".join(f"{kind} {name} *type_{name};\n" for kind, name in types) +
        "".join(f"__typeof__({name}) *function_{name};\n"
                for name in (each.partition("@")[0] for each in exported())) +
        "".join(
            f"enum {{ is_{name} = {name} }} constant_{name};\n".replace("enum", f"enum of_{name}")
            for name in constants))
    run("cc", "-g", "-shared", "-fPIC", "probe.c", "-o", "probe.so", cwd=folder)
    return folder / "probe.so"


class Interface(TestCase):
    def differences(self, change=("", "")):
        headers = preprocessed()
        self.assertIn(change[0], headers)
        library = probe(self.scratch(), without_growth(headers.replace(*change)))
        done = run("abidiff", "--no-added-syms", "--no-architecture", BASELINE, library,
                   status=None)
        return done.stdout + done.stderr if done.returncode else ""

    def test_no_symbol_is_gone(self):
        self.assertLessEqual(set(SYMBOLS.read_text().split()), set(exported()))

    def test_new_symbols_have_a_new_version(self):
        released = set(SYMBOLS.read_text().split())
        versions = {each.rpartition("@")[2] for each in released}
        self.assertEqual({each for each in exported() if each.rpartition("@")[2] in versions},
                         released)

    def test_the_headers_declare_just_what_is_exported(self):
        declared = re.findall(r"(?m)^(?!typedef|static)(?:\w[^(\n]*)?\b(tl_\w+)\(", preprocessed())
        self.assertEqual(set(declared), {each.partition("@")[0] for each in exported()})

    def test_growth_hides_no_break(self):
        for change in (("uint64_t calls;", "uint32_t calls;"), ("uint32_t thread;", "char thread;"),
                       ("const char *symfs;", "long symfs;"), ("const char *message;", "")):
            self.assertTrue(self.differences(change), change)

    def test_nothing_has_changed(self):
        self.assertEqual(self.differences(), "")

    def test_the_check_sees_breaks_and_lets_growth_pass(self):
        for change in (("uint32_t instructions;", "uint16_t instructions;"), ("TL_ID_LAST = 0x6f",
                                                                              "TL_ID_LAST = 0x6e"),
                       ("TL_ELEMENT_GAP,", "TL_ELEMENT_NEW, TL_ELEMENT_GAP,"),
                       ("const char *symfs;", "int more; const char *symfs;"), ("unsigned reason);",
                                                                                "long reason);")):
            self.assertTrue(self.differences(change), change)
        self.assertEqual(
            self.differences(("} tl_capture_options;", "long more; } tl_capture_options;")), "")


if __name__ == "__main__" and sys.argv[1:] == ["--record"]:
    with tempfile.TemporaryDirectory() as scratch:
        run("abidw", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs",
            "--no-architecture", "--no-elf-needed", "--out-file", BASELINE,
            probe(Path(scratch), preprocessed()))
    SYMBOLS.write_text("\n".join(exported()) + "\n")
elif __name__ == "__main__":
    main()
