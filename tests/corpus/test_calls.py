"""Single calls and stacks at a moment, against what QEMU executed."""

import collections
import json
import unittest
from pathlib import Path

from captures import functions
from support import (CORPUS, SANITIZED, TestCase, json_lines, json_object, main, needs_corpus, run,
                     traceloom)

RTOS = CORPUS / "workloads/rtos"
SYSTEM = CORPUS / "workloads/system"


def names(thread):
    return [frame["function"] for frame in thread["frames"] if "inlined" not in frame]


@needs_corpus
class Rtos(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.truth = json.loads((RTOS / "truth.json").read_text())

    def test_every_function_that_only_calls_enter(self):
        true = {name: each for name, each in self.truth["functions"].items()
                if each["returns"] and not each["jumps_to_entry"]}
        self.assertGreater(len(true), 30)
        for name, each in true.items():
            found = json_object("calls", RTOS / "etm-itm", "--function", name)
            self.assertEqual((found["count"], found["unreturned"]),
                             (each["returns"], each["calls"] - each["returns"]), name)
            for key in ("instructions", "cycles", "elapsed_cycles"):
                self.assertEqual(
                    [found[key][figure] for figure in ("minimum", "maximum", "total")],
                    [each[f"call_{key}"][figure] for figure in ("min", "max", "total")],
                    (name, key))

    def test_the_fault(self):
        found = json_object("backtrace", RTOS / "etm-itm")
        self.assertEqual(found["exception"], "HardFault")
        self.assertEqual(
            [(each["function"], each["address"], f"{Path(each['file']).name}:{each['line']}")
             for each in found["threads"][0]["frames"]],
            [(each["function"], each["address"], each["line"])
             for each in self.truth["fault"]["call_stack"]])
        self.assertCountEqual(
            [names(each) for each in found["threads"] if each["name"] != "Reset_Handler"],
            [each["final_stack"] for each in self.truth["tasks"].values()])

    def test_the_tree_roots_every_call_in_its_task(self):
        entered = json_lines("decode", RTOS / "etm-itm", "--calls", "--function", "wait_on")
        self.assertEqual({(each["thread"], each["depth"]) for each in entered
                          if each["function"] == "wait_on"},
                         {(stack[1], len(stack) - 1)
                          for stack in (each.split(";") for each in self.truth["stacks"])
                          if stack[-1] == "wait_on"})


@needs_corpus
@unittest.skipIf(SANITIZED, "it is too slow under a sanitizer")
class WholeSystem(TestCase):
    @classmethod
    def setUpClass(cls):
        folder = cls.class_scratch()
        run("sh", SYSTEM / "unpack.sh", folder)
        cls.words = [folder / "perf.data", "--symfs", folder / "symfs"]
        cls.truth = json.loads((SYSTEM / "truth.json").read_text())

    def test_from_the_slowest_call_to_its_stack(self):
        true, = [each for each in self.truth["functions"] if each["name"] == "demo_fill"]
        found = json_object("calls", *self.words, "--function", "demo_fill")
        self.assertEqual((found["count"], found["instructions"]["total"]),
                         (true["calls"], true["instructions"]))
        slowest = found["slowest"][0]
        self.assertEqual(slowest["elapsed_ns"], found["elapsed_ns"]["maximum"])
        self.assertEqual((slowest["thread"], slowest["causes"][0]["exception"]), ("kwork", "IRQ"))

        window = functions(*self.words, "--from", slowest["from"], "--to", slowest["to"],
                           "--thread", slowest["thread_id"])
        self.assertEqual(window["demo_fill"]["instructions"], slowest["instructions"])

        probe, = [each["frames"] for each in self.truth["stacks"]
                  if each["frames"][-1] == "probe_in_module" and each["tid"] == 107]
        thread = json_object("backtrace", *self.words, "--at", slowest["at"])["threads"][0]
        self.assertEqual((thread["id"], thread["state"]), (slowest["thread_id"], "running"))
        self.assertEqual(names(thread)[:-3], ["demo_fill", *probe[-2:2:-1]])

    def test_a_signal_handler_lies_on_what_it_interrupted(self):
        true = self.truth["stacks"][0]
        at = json_object("calls", *self.words, "--function", true["frames"][-1],
                         "--thread", true["tid"])["slowest"][0]["start"]
        found = json_object("backtrace", *self.words, "--at", at, "--thread", true["tid"])
        self.assertEqual(names(found["threads"][0])[:-3], true["frames"][:2:-1])

    def test_the_tree_has_every_probe_whatever_the_threads(self):
        words = ["decode", *self.words, "--calls", "--json", "--function", "probe_in_worker"]
        output = traceloom(*words, "--threads", 1).stdout
        self.assertEqual(output, traceloom(*words, "--threads", 3).stdout)
        lines = map(json.loads, output.splitlines())
        self.assertEqual(
            collections.Counter(each["thread_id"] for each in lines if each["kind"] == "leave"
                                and each["function"] == "probe_in_worker"),
            {each["tid"]: each["hits"] for each in self.truth["stacks"]
             if each["frames"][-1] == "probe_in_worker"})


if __name__ == "__main__":
    main()
