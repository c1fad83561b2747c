"""Each thread has one call stack, whatever the kernel does to it."""

from captures import folded, functions
from support import json_object, main
from systems import LIBRARY, PROGRAM, SystemCase, chrome_tracks, with_kernel
from tracegen.code import Code
from tracegen.linux import Clock, System
from tracegen.perfdata import KERNEL_MARKER, USER_MARKER, Counting

APP = Code({"start": "bl app; svc 93", "app": "bl parse; bl render; bl parse; ret",
            "parse": "nop; bl work; ret", "render": "nop 2; bl work; ret",
            "work": "nop 9; b half; half: nop 9; ret"})
APP_STACKS = {"start": 3, "start;app": 4, "start;app;parse": 6, "start;app;parse;work": 40,
              "start;app;render": 4, "start;app;render;work": 20}
READER = Code({"start": "bl read; bl read; svc 93", "read": "svc 63; ret"})


def rooted(root, stacks):
    return {f"{root};{stack}": count for stack, count in stacks.items()}


class Migration(SystemCase):
    def migrate(self, system, between=lambda cpu: None):
        thread = self.start(system, 10, "/bin/app", APP)
        for cpu in (0, 1, 0):
            thread.run(until="half", cpu=cpu).interrupt()
            between(cpu)
        thread.run(cpu=1)
        return self.words(system)

    def test_the_stack_moves_with_the_thread(self):
        def test(clock):
            for options in ({}, {"shared_sink": True}, {"wide": False}):
                with self.subTest(**options):
                    words = self.migrate(System(clock, **options))
                    self.assertEqual(folded(*words), APP_STACKS)
                    app = functions(*words)["app"]
                    self.assertEqual((app["calls"], app["inclusive"]), (1, 74))
        self.each_clock(test, (Clock.PERF, Clock.OTHER))

    def test_without_timestamps_the_records_give_the_order(self):
        self.assertEqual(folded(*self.migrate(System(Clock.NONE, wide=False))), APP_STACKS)
        for shared_sink in (False, True):
            system = System(Clock.NONE, shared_sink=shared_sink)
            other = self.start(system, 20, "/bin/reader", READER)
            self.assertEqual(folded(*self.migrate(system, lambda cpu: other.run(cpu=cpu))), {
                **rooted("app", APP_STACKS), "reader;start": 4, "reader;start;read": 6})

    def test_an_order_that_nothing_gives_is_not_guessed(self):
        """All of a CPU's trace could be of either of the thread's two turns there."""
        stacks = folded(*self.migrate(System(Clock.NONE)))
        self.assertEqual(sum(stacks.values()), sum(APP_STACKS.values()))
        for stack in stacks:
            self.assertTrue(any(true.endswith(stack) for true in APP_STACKS), stack)

    def test_a_call_is_one_slice_and_each_cpu_shows_its_threads(self):
        tracks = chrome_tracks(*self.migrate(System()))
        self.assertEqual({name: [each[0] for each in found] for name, found in tracks.items()}, {
            "app 10": ["start", "app", "parse", "work", "render", "work", "parse", "work"],
            "cpu0": ["app 10"] * 2, "cpu1": ["app 10"] * 2})
        turns = sorted(tracks["cpu0"] + tracks["cpu1"])
        self.assertEqual(turns[::2], tracks["cpu0"])
        times = [time for _, *ends in turns for time in ends]
        self.assertEqual(times, sorted(times))
        _, start, end = tracks["app 10"][1]
        self.assertTrue(turns[0][1] <= start <= turns[0][2] and turns[3][1] <= end <= turns[3][2])

    def test_a_thread_that_sleeps_in_the_kernel_and_wakes_elsewhere(self):
        def test(clock):
            self.install_vmlinux()
            system = with_kernel(clock)
            idle = [system.kernel_thread(0, "idle").run(until="switched", cpu=cpu)
                    for cpu in (0, 1)]
            thread = self.start(system, 10, "/bin/reader", READER).run(cpu=0)
            for cpu in (0, 1):
                thread.run("schedule", until="switched")
                idle[cpu].run(until="switched", cpu=cpu)
                thread.run(cpu=1 - cpu).run()
            self.assert_exact(system)
            stacks = folded(*self.words(system))
            self.assertEqual(
                {stack: count for stack, count in stacks.items() if stack.startswith("reader")},
                rooted("reader", {"start": 4, "start;read": 6, **rooted("start;read", {
                    "vectors": 6, "vectors;dispatch": 6, "vectors;dispatch;schedule": 4,
                    "vectors;dispatch;schedule;switch_to": 6})}))
            self.assertEqual(stacks["swapper;idle;schedule;switch_to"], 10)
        self.each_clock(test)


class Exceptions(SystemCase):
    def test_an_interrupt_in_a_system_call(self):
        self.install_vmlinux()
        system = with_kernel()
        thread = self.start(system, 10, "/bin/reader", READER).run()
        thread.run("sys_flag", until="sys_getpid").interrupt().run("sys_getpid").run()
        thread.run().run("sys_getpid").run()
        self.assert_exact(system)
        stacks = folded(*self.words(system))
        call = "start;read;vectors;dispatch"
        self.assertEqual({stack: count for stack, count in stacks.items()
                          if stack.endswith("sys_getpid")}, {
            f"{call};sys_getpid": 4, f"{call};sys_flag;sys_getpid": 4,
            f"{call};sys_flag;sys_getpid;vectors;dispatch;sys_getpid": 4})
        self.assertEqual(stacks["start"], 4)

    def test_a_signal(self):
        code = Code({"start": "bl send; bl after; svc 93", "send": "bl kill; ret",
                     "kill": "svc 129; killed: ret", "after": "nop; ret",
                     "handler": "bl probe; ret", "probe": "nop 2; ret"})
        vdso = Code({"__kernel_rt_sigreturn": "svc 139; nop"})
        self.install("/[vdso]", vdso)
        self.install_vmlinux()
        for system in (System(), with_kernel()):
            thread = self.start(system, 10, "/bin/signals", code).run()
            thread.map("[vdso]", vdso, LIBRARY)
            thread.returns.append(LIBRARY)
            for place in ("handler", "killed"):
                thread.jump(place)
                if system.kernel:
                    thread.run("sys_getpid")
                thread.run()
            stacks = folded(*self.words(system))
            signal = "start;send;kill;__kernel_rt_sigreturn"
            self.assertEqual(
                {stack: count for stack, count in stacks.items() if "vectors" not in stack},
                {"start": 4, "start;send": 2, "start;send;kill": 3, signal: 2,
                 f"{signal};handler": 2, f"{signal};handler;probe": 3, "start;after": 2})

    def test_exec_starts_a_new_stack(self):
        def test(clock):
            self.install_vmlinux()
            self.install("/bin/app", APP, PROGRAM)
            for system in (System(clock), with_kernel(clock)):
                thread = self.start(system, 10, "/bin/sh", Code({
                    "shell": "nop 5; bl execve", "execve": "svc 221"})).run()
                thread.exec("/bin/app", APP, PROGRAM)
                if system.kernel:
                    thread.run("sys_getpid")
                thread.run()
                stacks = folded(*self.words(system))
                self.assertEqual(
                    {stack: count for stack, count in stacks.items() if "vectors" not in stack},
                    {**rooted("sh", {"shell": 6, "shell;execve": 2}), **rooted("app", APP_STACKS)})
        self.each_clock(test)

    def test_longjmp_and_a_catch(self):
        """Both leave several frames by a jump, and only longjmp lands where a call returned."""
        for landing, choices, in_main in (("again", [True], 6), ("caught", [], 5)):
            system = System()
            thread = self.start(system, 10, "/bin/jumps", Code({
                "start": "bl main; svc 93",
                "main": "bl setjmp; again: b.ne caught; bl middle; nop; caught: bl after; ret",
                "setjmp": "ret", "middle": "bl thrower; ret", "thrower": "nop; br",
                "after": "nop 2; ret"}))
            thread.run(False, until="thrower")
            del thread.returns[1:]
            thread.run(landing, *choices)
            self.assertEqual(folded(*self.words(system)), {
                "start": 3, "start;main": in_main, "start;main;setjmp": 1, "start;main;middle": 1,
                "start;main;middle;thrower": 2, "start;main;after": 3})


class Limits(SystemCase):
    def test_three_hundred_threads(self):
        system = System()
        first = self.start(system, 1000, "/bin/app", APP)
        threads = [first] + [first.clone(1000 + index, "start", f"worker{index}")
                             for index in range(1, 300)]
        for turn in range(2):
            for thread in threads:
                thread.run(until="half", cpu=(thread.tid + turn) % 2).interrupt()
        for thread in threads:
            thread.run(cpu=0)
        profile = self.assert_exact(system)
        self.assertEqual({each["id"]: each["name"] for each in profile["threads"]}[1299],
                         "worker299")
        self.assertEqual(folded(*self.words(system)),
                         {stack: 300 * count for stack, count in APP_STACKS.items()})

    def test_a_depth_of_a_thousand(self):
        system = System()
        thread = self.start(system, 10, "/bin/deep", Code({
            "start": "bl down; svc 93", "down": "b.ne bottom; bl down; ret; bottom: nop; ret"}))
        thread.run(*[False] * 999, True, until="bottom").interrupt().run(cpu=1)
        self.assertEqual(folded(*self.words(system)),
                         {"start" + ";down" * depth: 3 for depth in range(1001)})


class Processes(SystemCase):
    def two_processes(self):
        system = System()
        app = self.start(system, 10, "/bin/app", APP).run()
        app.clone(11, "start", "helper").run(cpu=1)
        self.start(system, 20, "/bin/reader", READER).run(cpu=1).run().run()
        return self.words(system)

    def test_flame_graphs_are_rooted_in_the_process(self):
        self.assertEqual(folded(*self.two_processes()), {
            **rooted("app", {stack: 2 * count for stack, count in APP_STACKS.items()}),
            "reader;start": 4, "reader;start;read": 6})

    def test_filters(self):
        words = self.two_processes()
        for option, value, expected in (
                ("--process", "app", 154), ("--process", 20, 10), ("--thread", "helper", 77),
                ("--thread", 10, 77), ("--binary", "/bin/reader", 10), ("--cpu", 1, 87)):
            with self.subTest(option=option, value=value):
                self.assertEqual(json_object("profile", *words, option, value)["instructions"],
                                 expected)


class Samples(SystemCase):
    def test_call_chains(self):
        system = with_kernel()
        self.install_vmlinux()
        library = Code({"api": "nop; bl api", "next_function": "ret"})
        self.install("/lib/library.so", library)
        kernel = system.kernel[0]
        system.recording = recording = Counting(1000)
        recording.map(-1, "[kernel.kallsyms]_text", kernel.address, 0x1000, kernel.address)
        app = self.start(system, 10, "/bin/app", APP)
        app.map("/lib/library.so", library, LIBRARY)
        at = app.address_of
        callers = [at("parse") + 8, at("app") + 4, at("start") + 4]
        for _ in range(3):
            recording.sample(10, at("half"), chain=[USER_MARKER, at("half"), *callers])
        # The call at the end of `api` has its return address in the next function.
        recording.sample(10, at("work"),
                         chain=[USER_MARKER, at("work"), at("next_function"), *callers[1:]])
        recording.sample(10, at("sys_getpid"), chain=[
            KERNEL_MARKER, at("sys_getpid"), at("dispatch") + 8, USER_MARKER, at("work"), *callers])
        self.assertEqual(folded(*self.words(system)), {
            "start;app;parse;work": 3, "start;app;api;work": 1,
            "start;app;parse;work;dispatch;sys_getpid": 1})
        self.assertEqual({name: each["samples"] for name, each
                          in functions(*self.words(system)).items() if each["samples"]},
                         {"work": 4, "sys_getpid": 1})


if __name__ == "__main__":
    main()
