"""Systems whose threads fork, exec, map libraries and migrate at random."""

import collections
import random

from support import json_object, main
from systems import LIBRARY, PROGRAM, UNRELATED, SystemCase, own_counts, warning_codes, with_kernel
from tracegen.code import Code
from tracegen.linux import Clock, System

SEEDS = range(12)
CALLS = {"mmap": "svc 222; ret", "execve": "svc 221; ret", "clone": "svc 220; ret",
         "write": "svc 64; ret", "use_library": "blr; svc 64; ret"}
# Programs and libraries of one shape leave the same trace, which invites a wrong guess.
PROGRAMS = {f"/bin/program{size}": Code({"start": f"nop {size}; again: blr; b again", **CALLS})
            for size in (1, 2, 3)}
LIBRARIES = {f"/lib/library{index}.so": Code({"api": text, "leaf": "nop; ret"})
             for index, text in enumerate(("nop; ret", "nop 4; ret", "nop; bl leaf; ret"))}


class Scheduler:
    def __init__(self, seed, clock):
        self.chance = chance = random.Random(seed)
        shared_sink = chance.random() < 0.5
        self.system = system = (
            with_kernel(clock, shared_sink=shared_sink) if seed % 2
            else System(clock, shared_sink=shared_sink, wide=shared_sink or chance.random() < 0.5))
        self.threads = [system.start(pid, *self.pick(PROGRAMS), PROGRAM) for pid in (10, 11)]
        self.idle = [system.kernel_thread(0, "idle").run(until="switched", cpu=cpu)
                     for cpu in (0, 1) if system.kernel]
        for _ in range(40):
            self.give_turn(chance.choice(self.threads), chance.randrange(2))
            if chance.random() < 0.1:
                system.save_trace()

    def pick(self, files):
        return self.chance.choice(list(files.items()))

    def give_turn(self, thread, cpu):
        if thread.interrupted:
            thread.run(cpu=cpu)
        for _ in range(self.chance.randrange(1, 4)):
            self.make_call(thread, cpu)
            if self.idle:
                thread.run("sys_getpid")
        if self.idle:
            thread.run("write").run("schedule", until="switched")
            self.idle[cpu].run(until="switched", cpu=cpu)

    def make_call(self, thread, cpu):
        has_library = len(thread.memory) > 1
        is_alone = sum(each.pid == thread.pid for each in self.threads) == 1
        call = self.chance.choice(["mmap", "clone", "write"] + ["execve"] * is_alone
                                  + ["use_library" if has_library else "mmap"] * 4)
        thread.run(call, *[LIBRARY] * (call == "use_library"), cpu=cpu)
        if call == "mmap":
            thread.map(*self.pick(LIBRARIES), LIBRARY)
        elif call == "execve":
            thread.exec(*self.pick(PROGRAMS), PROGRAM)
        elif call == "clone":
            tid = 10 + len(self.threads)
            forks = not self.idle and self.chance.random() < 0.5
            self.threads.append(thread.fork(tid) if forks else thread.clone(tid, PROGRAM))


class RandomSystems(SystemCase):
    def setUp(self):
        super().setUp()
        self.install_vmlinux()
        for path, code in PROGRAMS.items():
            self.install(path, code, PROGRAM)
        for path, code in LIBRARIES.items():
            self.install(path, code)

    def test_in_the_time_of_perf_all_is_exact(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.assert_exact(Scheduler(seed, Clock.PERF).system)

    def test_without_it_nothing_is_guessed_or_lost_in_silence(self):
        def test(clock):
            for seed in SEEDS:
                system = Scheduler(seed, clock).system
                profile = json_object("profile", *self.words(system))
                found = collections.Counter(own_counts(profile))
                self.assertEqual(found - system.by_function, {}, seed)
                self.assertEqual("unsettled_code" in warning_codes(profile),
                                 found != system.by_function, seed)
        self.each_clock(test, UNRELATED)


if __name__ == "__main__":
    main()
