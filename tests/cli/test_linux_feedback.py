"""Compiler profiles of a system, which has a file for each binary."""

from support import main, traceloom
from systems import CALLER, KERNEL, LIBRARY, LINKED, SystemCase, with_kernel
from tracegen import elf
from tracegen.code import Code
from tracegen.linux import System


class Feedback(SystemCase):
    def export(self, system, name, binary):
        traceloom("export", *self.words(system), "--format", name, "-o", self.folder / name)
        return (self.folder / f"{name}.{binary}").read_text().splitlines()

    def call_library(self):
        system = System()
        host = self.start(system, 10, "/bin/host", Code({"host": "nop; blr; b.ne host; svc 93"}))
        library = Code({"unused": "nop 3; ret", "api": "nop 2; ret"})
        self.install("/lib/library.so", library)
        host.map("/lib/library.so", library, LIBRARY)
        host.run(*["api", True] * 49, "api", False)
        return system

    def test_bolt_has_calls_between_binaries(self):
        system = self.call_library()
        self.assertCountEqual(self.export(system, "bolt", "library.so"),
                              ["B X:0 1010 50 0", "B 1018 X:0 50 0", "F 1010 1018 50"])
        self.assertIn("B 401004 X:0 50 0", self.export(system, "bolt", "host"))

    def test_llvm_has_calls_between_binaries(self):
        """llvm-profgen takes a branch from address 1 to come from outside."""
        self.assertIn("1->1010:50", self.export(self.call_library(), "llvm", "library.so"))

    def test_a_profile_of_the_kernel_fits_its_vmlinux(self):
        system = with_kernel()
        self.start(system, 10, "/bin/caller", CALLER).run().run("sys_flag").run().run("sys_flag")
        call = LINKED + KERNEL.labels["key"] + 4
        expected = f"B {call:x} {LINKED + KERNEL.labels['sys_getpid']:x} 2 0"
        self.put("symfs/vmlinux", elf.kernel(KERNEL, LINKED))
        self.assertIn(expected, self.export(system, "bolt", "vmlinux"))
        self.copy_kcore(system.kernel[0])
        (self.folder / "bolt.vmlinux").unlink()
        self.assertIn(expected, self.export(system, "bolt", "vmlinux"))


if __name__ == "__main__":
    main()
