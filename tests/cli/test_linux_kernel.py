"""The kernel's code: where it is, which copy of it counts, and what changes it as it runs."""

import collections
import lzma

from support import json_object, main
from systems import (CALLER, KERNEL, KERNEL_FUNCTIONS, LINKED, MOVED, PROGRAM, UNRELATED,
                     SystemCase, kallsyms, own_counts, warning_codes, with_kernel)
from tracegen import elf
from tracegen.code import Code
from tracegen.linux import Clock, Loaded, System

# This is the kernel with its static key turned on.
PATCHED = Code({**KERNEL_FUNCTIONS, "sys_flag": "nop; key: b skipped; bl sys_getpid; skipped: ret"})
NEAR, FAR = MOVED - 0x100000, MOVED - 0x50000000  # A branch from FAR cannot reach the kernel.
DRIVER = Code({"driver_ioctl": "nop 2; bl driver_fill; bl sys_getpid; ret",
               "driver_fill": "nop 6; ret"})
DRIVER_PATH = "/lib/modules/6.1.0/my-driver.ko"
BUILD_ID = "c0ffee" + "12" * 17


class Case(SystemCase):
    def caller(self, system):
        return self.start(system, 10, "/bin/caller", CALLER)

    def call(self, system, *choices):
        self.caller(system).run().run(*choices).run().run(*choices)
        return system


class Kernel(Case):
    def test_kaslr_as_each_recorder_gives_it(self):
        vmlinux = self.put("vmlinux", elf.kernel(KERNEL, LINKED))
        for address in (LINKED, MOVED):
            kernel = Loaded("[kernel]", KERNEL, address)
            for symbol, repeats in (("_text", True), ("_stext", True), ("_stext", False)):
                with self.subTest(address=hex(address), symbol=symbol, repeats=repeats):
                    system = System(kernel=kernel)
                    system.recording.map(-1, f"[kernel.kallsyms]{symbol}", kernel[symbol],
                                         KERNEL.size, kernel[symbol] * repeats)
                    self.assert_exact(self.call(system, "sys_flag"), "--elf", vmlinux)

    def test_kaslr_from_the_symbols_that_simpleperf_keeps(self):
        self.install_vmlinux()
        system = System(kernel=Loaded("[kernel]", KERNEL, MOVED))
        system.recording.kallsyms(kallsyms(system.kernel[0]))
        system.recording.map(-1, "[kernel.kallsyms]", 0, 2**64 - 1)
        system.recording.map(-1, "[bpf]", 0, 2**64 - 1)
        self.assert_exact(self.call(system, "sys_flag"))

    def test_kcore_has_the_code_as_patched_at_boot(self):
        system = self.call(with_kernel(code=PATCHED), "sys_flag")
        self.copy_kcore(system.kernel[0])
        self.assert_exact(system)
        self.assertEqual(system.by_function["[kernel]", "sys_flag"], 6)
        vmlinux = self.put("vmlinux", elf.kernel(KERNEL, LINKED))
        self.assert_exact(system, "--elf", vmlinux)
        (self.folder / "perf.data/kcore_dir/kallsyms").unlink()
        self.assert_exact(system, "--elf", vmlinux)

    def test_kcore_in_the_build_id_cache_is_that_of_the_same_boot(self):
        system = self.call(with_kernel(code=PATCHED), "sys_flag")
        system.recording.build_id("[kernel.kallsyms]", BUILD_ID, is_kernel=True)
        for date, kernel in (("2024010100000000", system.kernel[0]),
                             ("2024020200000000", Loaded("[kernel]", KERNEL, MOVED + 0x200000))):
            self.copy_kcore(kernel, folder=f"cache/[kernel.kcore]/{BUILD_ID}/{date}")
        self.assert_exact(system, "--buildid-dir", self.folder / "cache")

    def test_a_vmlinux_of_another_build_is_refused(self):
        system = self.call(with_kernel(), "sys_flag")
        system.recording.build_id("[kernel.kallsyms]", BUILD_ID, is_kernel=True)
        self.put("symfs/vmlinux", elf.kernel(KERNEL, LINKED, "ab" * 20))
        self.assert_gap(system, ["[kernel]"], "build_id_mismatch")
        self.put("symfs/build/image", elf.kernel(KERNEL, LINKED, BUILD_ID))
        self.assert_exact(system)


class Modules(Case):
    def with_driver(self, loaded, path=DRIVER_PATH, choices=()):
        system = with_kernel()
        system.kernel.append(loaded)
        if path:
            system.recording.map(-1, path, loaded.address, elf.PAGE)
        return self.call(system, "sys_ioctl", "driver_ioctl", *choices)

    def test_from_kcore(self):
        for path in (DRIVER_PATH, "[my_driver]", None):
            with self.subTest(path=path):
                system = self.with_driver(Loaded("[my_driver]", DRIVER, NEAR), path)
                self.copy_kcore(*system.kernel)
                self.assert_exact(system)

    def test_from_its_file(self):
        self.install_vmlinux()
        driver = Loaded("[my_driver]", DRIVER, NEAR)
        self.put(f"symfs{DRIVER_PATH}", elf.module(DRIVER))
        self.assert_exact(self.with_driver(driver))
        self.put(f"symfs{DRIVER_PATH}.xz", lzma.compress(elf.module(DRIVER)))
        self.assert_exact(self.with_driver(driver, f"{DRIVER_PATH}.xz"))

    def test_from_a_file_that_is_given(self):
        self.install_vmlinux()
        file = self.put("my-driver.ko", elf.module(DRIVER))
        for path in (DRIVER_PATH, "[my_driver]"):
            with self.subTest(path=path):
                self.assert_exact(self.with_driver(Loaded("[my_driver]", DRIVER, NEAR), path),
                                  "--elf", file)

    def test_a_far_call_goes_through_a_veneer(self):
        self.install_vmlinux()
        self.put(f"symfs{DRIVER_PATH}", elf.module(DRIVER))
        in_memory = Code({"driver_ioctl": "nop 2; bl driver_fill; bl sys_getpid@plt; ret",
                          "driver_fill": "nop 6; ret", "cleanup_module": "nop; ret",
                          "padding": "nop 2",
                          "sys_getpid@plt": "nop 2; br"})
        system = self.with_driver(Loaded("[my_driver]", in_memory, FAR), choices=["sys_getpid"])
        self.assert_exact(system)

    def test_kallsyms_says_where_the_kernel_put_each_section(self):
        self.install_vmlinux()
        self.put(f"symfs{DRIVER_PATH}", elf.module(DRIVER))
        in_memory = Code({"driver_ioctl": "nop 2; bl driver_fill; bl sys_getpid@plt; ret",
                          "driver_fill": "nop 6; ret; nop 4", "cleanup_module": "nop; ret; nop 14",
                          "sys_getpid@plt": "nop 2; br"})
        system = self.with_driver(Loaded("[my_driver]", in_memory, FAR), choices=["sys_getpid"])
        system.cpus[0].thread.run().run("sys_ioctl", "cleanup_module")
        system.recording.kallsyms(kallsyms(*system.kernel))
        self.assert_exact(system)

    def test_a_call_into_another_module(self):
        self.install_vmlinux()
        user = Code({"driver_ioctl": "nop; bl helper; ret"})
        helper = Loaded("[helper]", Code({"unused": "ret", "helper": "nop 2; ret"}), NEAR + 0x4000)
        self.put(f"symfs{DRIVER_PATH}", elf.module(user))
        file = self.put("symfs/helper.ko", elf.module(helper.code))
        system = with_kernel()
        system.kernel += [Loaded("[my_driver]", user, NEAR), helper]
        system.recording.map(-1, DRIVER_PATH, NEAR, elf.PAGE)
        system.recording.map(-1, "/helper.ko", helper.address, elf.PAGE)
        self.assert_exact(self.call(system, "sys_ioctl", "driver_ioctl"))

        # Now nothing says where the call leads, and unlinked it would lead to itself.
        file.unlink()
        profile = json_object("profile", *self.words(system))
        self.assertIn("missing_binary", warning_codes(profile))
        self.assertEqual(collections.Counter(own_counts(profile)) - system.by_function, {})

    def test_one_that_is_missing(self):
        self.install_vmlinux()
        code = Code({"driver_ioctl": "nop 2; ret"})
        self.assert_gap(self.with_driver(Loaded("[my_driver]", code, NEAR)), ["[my_driver]"],
                        "missing_binary")

    def test_one_that_takes_the_place_of_another(self):
        def test(clock):
            system = with_kernel(clock)
            first = Loaded("[first]", Code({"first_ioctl": "nop 5; ret"}), NEAR)
            self.copy_kcore(system.kernel[0], first)
            self.put(f"symfs{DRIVER_PATH}", elf.module(DRIVER))
            caller = self.caller(system)
            for path, loaded in (("[first]", first),
                                 (DRIVER_PATH, Loaded("[my_driver]", DRIVER, NEAR))):
                system.kernel[1:] = [loaded]
                system.recording.map(-1, path, NEAR, elf.PAGE)
                caller.run().run("sys_ioctl", NEAR)
            self.assert_exact(system)
        self.each_clock(test)


class Changes(Case):
    def poke_key(self, system, code):
        key = code.labels["key"]
        system.recording.text_poke(MOVED + key, system.kernel[0].code.assemble()[key:key + 4],
                                   code.assemble()[key:key + 4])
        system.kernel[0] = Loaded("[kernel]", code, MOVED)

    def flip_key(self, system):
        caller = self.caller(system).run().run("sys_flag")
        for code in (PATCHED, KERNEL, PATCHED):
            self.poke_key(system, code)
            caller.run().run("sys_flag")
        return system

    def test_text_pokes(self):
        for copied in (KERNEL, PATCHED):
            self.copy_kcore(Loaded("[kernel]", copied, MOVED))
            system = self.flip_key(with_kernel())
            self.assert_exact(system)
            self.assertEqual(system.by_function["[kernel]", "sys_flag"], 2 * 4 + 2 * 3)

    def test_where_calls_return_shows_a_text_poke(self):
        """A branch that is taken and a call give the same atom."""
        self.install_vmlinux()
        self.each_clock(lambda clock: self.assert_exact(self.flip_key(with_kernel(clock))))

    def redirect_call(self, clock, between=lambda system: None):
        old, new = (Code({**KERNEL_FUNCTIONS, "sys_flag": f"key: bl {name}; ret",
                          "old": "nop; ret", "new": "nop 5; ret"}) for name in ("old", "new"))
        self.install_vmlinux(old)
        system = with_kernel(clock, code=old)
        caller = self.caller(system).run().run("sys_flag")
        between(system)
        self.poke_key(system, new)
        between(system)
        caller.run().run("sys_flag")
        return system

    def test_a_text_poke_that_only_time_shows(self):
        def idle_and_save(system):
            system.kernel_thread(0, "idle").run(until="switched")
            system.save_trace()

        def test(clock):
            profile = json_object("profile", *self.words(self.redirect_call(clock)))
            self.assertIn("unsettled_code", warning_codes(profile))
            self.assertEqual({name for _, name in own_counts(profile)},
                             {"main", "vectors", "dispatch", "sys_flag"})
        self.assert_exact(self.redirect_call(Clock.PERF))
        self.each_clock(lambda clock: self.assert_exact(self.redirect_call(clock, idle_and_save)))
        self.each_clock(test, UNRELATED)

    def test_a_bpf_program_in_kcore(self):
        system = with_kernel()
        program = Loaded("[bpf]", Code({"bpf_prog_1_filter": "nop 4; bl sys_getpid; ret"}), NEAR)
        self.copy_kcore(system.kernel[0], unnamed=[program])
        system.kernel.append(program)
        system.recording.kernel_symbol("bpf_prog_1_filter", NEAR, program.code.size)
        self.assert_exact(self.call(system, "sys_ioctl", NEAR))

    def test_a_later_bpf_program_is_not_the_one_in_kcore(self):
        system = with_kernel()
        caller = self.caller(system)
        for name, size in (("bpf_prog_1_old", 4), ("bpf_prog_2_new", 2)):
            program = Loaded("[bpf]", Code({name: f"nop {size}; ret"}), NEAR)
            if not system.kernel[1:]:
                self.copy_kcore(system.kernel[0], unnamed=[program])
            system.kernel[1:] = [program]
            system.recording.kernel_symbol(name, NEAR, program.code.size)
            caller.run().run("sys_ioctl", NEAR)
            system.recording.kernel_symbol(name, NEAR, program.code.size, is_gone=True)
        profile = json_object("profile", *self.words(system))
        self.assertEqual(system.by_function.pop(("[bpf]", "bpf_prog_2_new")), 3)
        self.assertEqual(own_counts(profile), dict(system.by_function))
        self.assertIn("missing_binary", warning_codes(profile))

    def test_a_trampoline_whose_code_is_in_a_text_poke(self):
        self.install_vmlinux()
        system = with_kernel()
        caller = self.caller(system)
        for size, is_named_first in ((4, False), (2, True), (6, True)):
            code = Code({"ftrace_trampoline": f"nop {size}; ret"})
            system.kernel[1:] = [Loaded("[kernel]", code, NEAR)]
            if not is_named_first:
                system.recording.text_poke(NEAR, b"", code.assemble())
            system.recording.kernel_symbol("ftrace_trampoline", NEAR, code.size, is_bpf=False)
            if is_named_first:
                system.recording.text_poke(NEAR, b"", code.assemble())
            caller.run().run("sys_ioctl", NEAR)
            system.recording.text_poke(NEAR, code.assemble(), b"")
        self.assert_exact(system)


class Guests(Case):
    def test_a_guest_at_the_addresses_of_the_host(self):
        def test(clock):
            self.install_vmlinux()
            system = with_kernel(clock, kernel_level=2)
            monitor = self.caller(system).run()
            # The host's eret enters the guest's kernel, and the guest's eret enters its program.
            monitor.interrupted += [(PROGRAM, 0), (MOVED, 1)]
            monitor.run("sys_getpid")
            monitor.memory += [Loaded("[guest]", Code({"kernel": "nop 2; b on; on: eret"}), MOVED),
                               Loaded("[guest]", Code({"user": "nop; b out; out: nop"}), PROGRAM)]
            monitor.run().run(until="out").interrupt()
            del monitor.memory[1:], monitor.interrupted[1:]
            monitor.run("sys_getpid").run().run("sys_getpid")
            self.assert_gap(system, ["[guest]"], "guest_code")
        self.each_clock(test)


if __name__ == "__main__":
    main()
