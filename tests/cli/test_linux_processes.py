"""Code that changes while a process runs, whatever the trace's timestamps count."""

from support import assemble, json_object, main
from systems import LIBRARY, PROGRAM, UNRELATED, SystemCase, own_counts, warning_codes, with_kernel
from tracegen import elf, jitdump
from tracegen.code import Code
from tracegen.linux import Clock, Loaded, System

SHELL = Code({"shell": "bl parse; svc 220; bl parse; svc 221", "parse": "nop 5; ret"})
PRIMES = Code({"primes": "nop 2; bl sieve; svc 64; b primes", "sieve": "nop 9; b.ne sieve; ret"})
QUEENS = Code({"queens": "bl place; nop 6; svc 64; b queens", "place": "nop; b.ne place; nop; ret"})
BYSTANDER = Code({"bystander": "nop; svc 124; b bystander"})

# Each turn of this maps something and then calls it.
HOST = Code({"host": "svc 222; nop; blr; svc 215; b host", "worker": "blr; svc 64; b worker"})
ALPHA = Code({"alpha": "nop 3; bl alpha_step; ret", "alpha_step": "nop 7; ret"})
BETA = Code({"beta": "nop; b.ne beta; nop; b.ne beta; nop 2; ret"})
# These two leave the same trace, so only time can tell them apart.
LEFT, RIGHT = Code({"left": "nop 3; ret"}), Code({"right": "nop 8; ret"})


class Programs(SystemCase):
    def test_two_at_one_address_at_once(self):
        def test(clock):
            for options in ({}, {"shared_sink": True}, {"wide": False}):
                system = System(clock, **options)
                primes = self.start(system, 10, "/bin/primes", PRIMES)
                queens = self.start(system, 20, "/bin/queens", QUEENS)
                for turn in range(6):
                    primes.run(True, False, cpu=turn // 2 % 2)
                    queens.run(False, cpu=turn % 2)
                self.assert_exact(system)
                self.assertEqual(system.by_function["/bin/primes", "sieve"], 6 * 21)
        self.each_clock(test)

    def test_fork_and_exec(self):
        def test(clock):
            system = System(clock)
            self.install("/bin/primes", PRIMES, PROGRAM)
            shell = self.start(system, 10, "/bin/sh", SHELL).run()
            child = shell.fork(11).run(cpu=1)
            child.exec("/bin/primes", PRIMES, PROGRAM)
            child.run(True, False).run(False).exit()
            shell.run()
            profile = self.assert_exact(system)
            self.assertEqual({each["id"]: each["name"] for each in profile["threads"]},
                             {10: "sh", 11: "primes"})
        self.each_clock(test)

    def test_two_execs_in_one_turn_of_a_traced_kernel(self):
        def test(clock):
            self.install_vmlinux()
            system = with_kernel(clock)
            thread = self.start(system, 10, "/bin/sh", SHELL).run().run("sys_getpid").run()
            for name, last in (("first", "bl leaf; svc 221"), ("second", "bl leaf; svc 93")):
                code = Code({name: f"nop {len(name)}; bl leaf; {last}", "leaf": "nop; ret"})
                self.install(f"/bin/{name}", code, PROGRAM)
                thread.exec(f"/bin/{name}", code, PROGRAM)
                thread.run("sys_getpid").run()
            self.assert_exact(system)
        self.each_clock(test)

    def test_a_process_id_that_is_used_again(self):
        def test(clock):
            system = System(clock)
            shell = self.start(system, 10, "/bin/sh", Code({"shell": "svc 220; b shell"}))
            for path, code in (("/bin/primes", PRIMES), ("/bin/queens", QUEENS)):
                self.install(path, code, PROGRAM)
                child = shell.run().fork(11)
                child.exec(path, code, PROGRAM)
                child.run(True, False, cpu=0).exit()
            self.assert_same_path(system)
            self.assertEqual(own_counts(json_object("profile", *self.words(system))),
                             dict(system.by_function))
        self.each_clock(test)

    def test_an_aarch32_program_beside_another_at_its_address(self):
        system = System(Clock.NONE)
        self.start(system, 10, "/bin/primes", PRIMES).run(False)
        self.put("symfs/bin/old", assemble(
            "nop; nop; blx #0; svc 0; .thumb; nop; nop.w; nop; bx lr", "armv7"))
        system.recording.map(20, "/bin/old", PROGRAM, elf.PAGE)
        system.cpus[1].say(f"sync; on; address {PROGRAM:x} a32 el=0 id=20; atoms EE;"
                           f"address {PROGRAM + 12:x}; exception 2; address {PROGRAM + 16:x}")
        profile = json_object("profile", *self.words(system), "--strict")
        self.assertEqual({each["name"]: each["instructions"] for each in profile["binaries"]},
                         {"/bin/primes": 16, "/bin/old": 8})


class Recorders(SystemCase):
    def test_trace_ids_that_are_announced(self):
        system = System(cpus=64)
        for cpu in (0, 50):
            system.recording.hardware_id(cpu, system.cpus[cpu].trace_id)
        self.start(system, 10, "/bin/primes", PRIMES).run(False, cpu=0).run(True, False, cpu=50)
        stats = json_object("stats", *self.words(system))
        self.assertEqual({each["name"]: each["instructions"] for each in stats["sources"]},
                         {"cpu0": 16, "cpu50": 27})
        self.assertEqual(stats["warnings"], [])

    def test_the_first_mappings_as_simpleperf_keeps_them(self):
        for compressed in (False, True):
            system = System(Clock.NONE, wide=False)
            system.recording.map(-1, "[bpf]", 0, 2**64 - 1)
            thread = self.start(system, 10, "/bin/sh", SHELL)
            system.recording.set_aside(compressed)
            self.install("/bin/primes", PRIMES, PROGRAM)
            thread.run().run().exec("/bin/primes", PRIMES, PROGRAM)
            thread.run(False)
            self.assert_exact(system)


class Libraries(SystemCase):
    def load_in_turn(self, system, libraries, between=lambda: None):
        host = self.start(system, 10, "/bin/host", HOST)
        for code, *choices in libraries:
            path = f"/lib/lib{next(iter(code.functions))}.so"
            self.install(path, code)
            host.run()
            between()
            host.map(path, code, LIBRARY)
            between()
            host.run(LIBRARY, *choices)
        return system

    def test_the_trace_tells_two_at_one_address_apart(self):
        libraries = [(ALPHA,), (BETA, True, False, False)] * 2
        self.each_clock(lambda clock: self.assert_exact(
            self.load_in_turn(System(clock), libraries)))

    def test_timestamps_tell_twins_apart(self):
        system = self.load_in_turn(System(), [(LEFT,), (RIGHT,)] * 2)
        self.assert_exact(system)
        self.assertEqual(system.by_function["/lib/libright.so", "right"], 18)

    def test_switches_tell_twins_apart(self):
        def test(clock):
            system = System(clock)
            other = self.start(system, 20, "/bin/bystander", BYSTANDER)
            self.assert_exact(self.load_in_turn(system, [(LEFT,), (RIGHT,)] * 2,
                                                lambda: other.run(cpu=0)))
        self.each_clock(test)

    def test_system_calls_tell_twins_apart(self):
        """The thread's second turn has a call of each, and only its mmap can lie between them."""
        def test(clock):
            system = System(clock)
            self.install("/lib/libleft.so", LEFT)
            self.install("/lib/libright.so", RIGHT)
            other = self.start(system, 20, "/bin/bystander", BYSTANDER)
            host = self.start(system, 10, "/bin/host", Code({
                "host": "blr; svc 64; blr; svc 222; blr; svc 64; blr; svc 93"}))
            host.map("/lib/libleft.so", LEFT, LIBRARY)
            host.run(LIBRARY)
            other.run()
            host.run(LIBRARY).map("/lib/libright.so", RIGHT, LIBRARY)
            host.run(LIBRARY)
            other.run()
            host.run(LIBRARY)
            self.assert_exact(system)
        self.each_clock(test)

    def replaced_by_another_thread(self, clock):
        system = System(clock)
        host = self.start(system, 10, "/bin/host", HOST)
        worker = host.clone(11, "worker")
        for path, code in (("/lib/libleft.so", LEFT), ("/lib/libright.so", RIGHT)):
            self.install(path, code)
            host.map(path, code, LIBRARY)
            worker.run(LIBRARY, cpu=1).run(LIBRARY)
        return system

    def test_timestamps_say_what_another_thread_had_mapped(self):
        self.assert_exact(self.replaced_by_another_thread(Clock.PERF))

    def test_a_change_after_the_last_timestamp_leaves_no_doubt(self):
        system = self.replaced_by_another_thread(Clock.PERF)
        system.recording.map(10, "/lib/libleft.so", LIBRARY, elf.PAGE, elf.TEXT_OFFSET)
        self.assert_exact(system)

    def test_what_nothing_settles_is_a_gap(self):
        self.each_clock(lambda clock: self.assert_gap(
            self.replaced_by_another_thread(clock), ("/lib/libleft.so", "/lib/libright.so"),
            "unsettled_code"), UNRELATED)

    def test_a_missing_one_is_not_decoded_with_the_other(self):
        def test(clock):
            system = self.load_in_turn(System(clock), [(LEFT,), (RIGHT,)])
            (self.symfs / "lib/libright.so").unlink()
            found = own_counts(json_object("profile", *self.words(system)))
            self.assertIn(found.get(("/lib/libleft.so", "left"), 0),
                          [4] if clock == Clock.PERF else [0, 4])
        self.each_clock(test)

    def test_a_child_keeps_what_its_parent_replaces(self):
        def test(clock):
            system = self.load_in_turn(System(clock), [(LEFT,)])
            parent = system.cpus[0].thread
            system.save_trace()
            child = parent.fork(11)
            self.install("/lib/libright.so", RIGHT)
            parent.map("/lib/libright.so", RIGHT, LIBRARY)
            system.save_trace()
            child.run(cpu=1).run(LIBRARY)
            self.assert_exact(system)
            self.assertEqual(system.by_function["/lib/libleft.so", "left"], 8)
        self.each_clock(test)


class Jit(SystemCase):
    ARENA = 0xffff80000000

    def begin(self, clock, counts_ticks=True, has_dump=True):
        self.system = System(clock)
        self.system.recording.is_monotonic = not counts_ticks
        self.host = self.start(self.system, 10, "/bin/host", HOST)
        self.dump = jitdump.Dump(10, counts_ticks)
        self.now = self.system.ticks if counts_ticks else lambda: self.system.recording.time
        self.system.recording.map(10, "//anon", self.ARENA, elf.PAGE, self.ARENA)
        if has_dump:
            self.system.recording.map(10, "/tmp/jit-10.dump", 0xffff70000000, elf.PAGE)

    def compile_and_call(self, code, *choices, offset=0, named=True):
        self.host.run()
        self.system.wait()
        self.host.memory.append(Loaded("[jit]", code, self.ARENA + offset))
        self.dump.load(self.now(), next(iter(code.functions)) * named, self.ARENA + offset,
                       code.assemble())
        self.put("symfs/tmp/jit-10.dump", self.dump.data)
        self.host.run(self.ARENA + offset, *choices)

    def test_functions_in_turn_at_one_address(self):
        for counts_ticks in (True, False):
            self.begin(Clock.PERF, counts_ticks)
            for code in (LEFT, RIGHT, LEFT):
                self.compile_and_call(code)
            self.compile_and_call(RIGHT, offset=0x100)
            self.assert_exact(self.system)

    def test_the_trace_tells_them_apart(self):
        def test(clock):
            self.begin(clock)
            self.compile_and_call(LEFT)
            self.compile_and_call(BETA, True, False, False)
            self.assert_exact(self.system)
        self.each_clock(test)

    def test_twins_without_time_are_a_gap(self):
        def test(clock):
            self.begin(clock)
            self.compile_and_call(LEFT)
            self.compile_and_call(RIGHT)
            self.assert_gap(self.system, ["[jit]"], "unsettled_code")
        self.each_clock(test, UNRELATED)

    def test_a_function_that_moves(self):
        self.begin(Clock.PERF)
        self.compile_and_call(LEFT)
        self.dump.move(self.now(), 0, self.ARENA + 0x200)
        self.host.memory.append(Loaded("[jit]", LEFT, self.ARENA + 0x200))
        self.compile_and_call(RIGHT)
        self.host.run().run(self.ARENA + 0x200)
        self.assert_exact(self.system)

    def test_a_perf_map_names_what_the_dump_does_not(self):
        self.begin(Clock.PERF)
        self.compile_and_call(LEFT, named=False)
        self.compile_and_call(RIGHT, named=False)
        self.put("symfs/tmp/perf-10.map", f"{self.ARENA:x} 10 left\n{self.ARENA:x} 24 right\n")
        self.assert_exact(self.system)

    def test_a_perf_map_has_no_code_but_names_a_copy_of_it(self):
        self.begin(Clock.PERF, has_dump=False)
        self.compile_and_call(LEFT)
        self.compile_and_call(RIGHT, offset=LEFT.size)
        self.put("symfs/tmp/perf-10.map", f"{self.ARENA:x} 10 left\n{self.ARENA + 16:x} 24 right\n")
        self.assert_gap(self.system, ["[jit]"], "missing_binary")
        copy = self.put("arena.bin", LEFT.assemble() + RIGHT.assemble())
        self.assert_exact(self.system, "--bin", f"{copy}@{self.ARENA:#x}")

    def test_a_dump_that_is_cut_off_or_absent(self):
        self.begin(Clock.PERF)
        self.compile_and_call(LEFT)
        self.compile_and_call(RIGHT, offset=0x100)
        dump = self.put("symfs/tmp/jit-10.dump", self.dump.data[:-5])
        profile = json_object("profile", *self.words(self.system))
        self.assertIn("bad_jitdump", warning_codes(profile))
        self.assertEqual({key: count for key, count in own_counts(profile).items()
                          if key[0] == "[jit]"}, {("[jit]", "left"): 4})
        dump.unlink()
        self.assert_gap(self.system, ["[jit]"], "missing_jitdump")


if __name__ == "__main__":
    main()
