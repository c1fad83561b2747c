"""Finding the files that a recording names, and naming the code in them."""

from support import json_object, main
from systems import LIBRARY, PROGRAM, SystemCase, own_counts
from tracegen import apk, elf
from tracegen.code import Code
from tracegen.linux import Loaded, System

TOOL = Code({"_start": "bl leaf; bl leaf; bl other; svc 93", "leaf": "nop 3; inner: nop; ret",
             "other": "nop 7; ret"})
HOST = Code({"host": "blr; blr; svc 93"})
FIRST, SECOND = Code({"first": "nop 3; ret"}), Code({"second": "nop 8; ret"})
BUILD_ID = "5eed" + "0123456789abcdef01" * 2
CACHED = f".build-id/{BUILD_ID[:2]}/{BUILD_ID[2:]}"


def tool_file(**options):
    return elf.program(TOOL, PROGRAM, **{"build_id": BUILD_ID, **options})


def run_tool(build_id=BUILD_ID):
    system = System()
    system.start(10, "/usr/bin/tool", TOOL, PROGRAM, build_id).run()
    return system


class Search(SystemCase):
    def test_a_cache_with_a_separate_debug_file(self):
        self.put(f"cache/{CACHED}/elf", tool_file(stripped=True))
        self.put(f"cache/{CACHED}/debug", tool_file(debug_only=True))
        self.assert_exact(run_tool(), "--buildid-dir", self.folder / "cache")
        (self.folder / "cache").rename(self.symfs / ".debug")
        self.assert_exact(run_tool())

    def test_a_build_id_in_the_header(self):
        self.put(f"symfs/.debug/{CACHED}/elf", tool_file())
        system = run_tool(build_id="")
        system.recording.build_id("/usr/bin/tool", BUILD_ID)
        self.assert_exact(system)

    def test_a_debug_file_where_distributions_put_it(self):
        self.put("symfs/usr/bin/tool", tool_file(stripped=True))
        self.put(f"symfs/usr/lib/debug/{CACHED}.debug", tool_file(debug_only=True))
        self.assert_exact(run_tool())

    def test_anywhere_under_symfs_by_build_id(self):
        self.put("symfs/usr/bin/tool", elf.program(FIRST, PROGRAM, build_id="ab" * 20))
        self.put("symfs/out/a/symbols", tool_file(debug_only=True))
        self.put("symfs/out/b/renamed", tool_file(stripped=True))
        self.assert_exact(run_tool())

    def test_a_short_build_id(self):
        self.put("symfs/out/renamed", tool_file(build_id="1234567890abcd00"))
        system = run_tool(build_id="")
        system.recording.build_id("/usr/bin/tool", "1234567890abcd00")
        self.assert_exact(system)

    def test_two_builds_at_one_path(self):
        system = System()
        for pid, name in ((10, "old"), (20, "new")):
            code = Code({name: f"nop {pid}; svc 93"})
            self.put(f"symfs/builds/{name}", elf.program(code, PROGRAM, build_id=f"{pid}" * 20))
            system.start(pid, "/usr/bin/tool", code, PROGRAM, f"{pid}" * 20).run()
        self.assertEqual([(each["build_id"], each["instructions"])
                          for each in self.assert_exact(system)["binaries"]],
                         [("20" * 20, 22), ("10" * 20, 12)])

    def test_the_vdso_in_the_cache(self):
        system = System()
        host = self.start(system, 10, "/bin/host", HOST)
        self.put(f"symfs/.debug/{CACHED}/vdso", elf.program(FIRST, build_id=BUILD_ID))
        system.recording.build_id("[vdso]", BUILD_ID)
        system.recording.map(10, "[vdso]", LIBRARY - elf.TEXT_OFFSET, 2 * elf.PAGE)
        host.memory.append(Loaded("[vdso]", FIRST, LIBRARY))
        host.run("first", "first")
        self.assert_exact(system)

    def test_libraries_in_an_apk(self):
        package = "/data/app/base.apk"
        libraries = {"lib/arm64-v8a/libfirst.so": FIRST, "lib/arm64-v8a/libsecond.so": SECOND}
        offsets = apk.write(self.put(f"symfs{package}", b""),
                            {name: elf.program(code) for name, code in libraries.items()})
        for names_entry in (False, True):
            system = System()
            host = self.start(system, 10, "/bin/host", HOST)
            for index, (name, code) in enumerate(libraries.items()):
                loaded = Loaded(f"{package}!/{name}", code, LIBRARY + index * 0x10000)
                path, start = (loaded.binary, 0) if names_entry else (package, offsets[name])
                system.recording.map(10, path, loaded.address, elf.PAGE, start + elf.TEXT_OFFSET)
                host.memory.append(loaded)
            host.run("first", "second")
            self.assert_exact(system)


class Names(SystemCase):
    def names(self, **options):
        self.put("symfs/usr/bin/tool", tool_file(**options))
        counts = own_counts(json_object("profile", *self.words(run_tool()), "--strict"))
        return {name: count for (_, name), count in counts.items()}

    def test_a_symbol_without_a_size_runs_to_the_next(self):
        self.assertEqual(self.names(sized=False), {"_start": 5, "leaf": 10, "other": 8})

    def test_a_label_does_not_divide_a_function(self):
        self.assertEqual(self.names(labels=["inner"]), {"_start": 5, "leaf": 10, "other": 8})

    def test_unwind_entries_divide_stripped_code(self):
        self.assertEqual(self.names(stripped=True), {"[tool]": 23})
        self.assertEqual(self.names(stripped=True, unwinds=True),
                         {"tool+0x401000": 5, "tool+0x401014": 10, "tool+0x401028": 8})

    def test_plt_stubs(self):
        system = System()
        host = self.start(system, 10, "/bin/host", Code({
            "host": "bl second@plt; bl first@plt; bl second@plt; svc 93",
            "first@plt": "stub", "second@plt": "stub"}))
        library = Code({"first": "nop; ret", "second": "nop 2; ret"})
        self.install("/lib/library.so", library)
        host.map("/lib/library.so", library, LIBRARY)
        host.run("second", "first", "second")
        self.assert_exact(system)
        self.assertEqual(system.by_function["/bin/host", "second@plt"], 8)


if __name__ == "__main__":
    main()
