"""The viewer on real programs and firmware, beside a plain whole decode and the calls command."""

from support import CORPUS, TestCase, json_object, main, needs_corpus
from viewing import check_calls, check_ranges_add_up, plain_frames, view

FIRMWARE = CORPUS / "workloads/rtos/etm-itm"


@needs_corpus
class Corpus(TestCase):
    def test_firmware_with_tasks(self):
        viewer = view(self, FIRMWARE)
        self.assertEqual({each["kind"] for each in viewer.tracks.values()},
                         {"core", "calls", "handlers", "spans", "instants", "counter"})
        check_ranges_add_up(self, viewer, FIRMWARE)
        check_calls(self, viewer, plain_frames(viewer, FIRMWARE))
        for name in ("ramp", "crc16", "control_step"):
            expected = json_object("calls", FIRMWARE, "--function", name)
            found = viewer.ask("slowest", name=name)
            start = int(viewer.status["axis"]["origin"]) + found["call"]["from"]
            self.assertEqual(found["compared"], expected["count"])
            self.assertTrue(expected["slowest"][0]["from"] <= start <= expected["slowest"][0]["to"])

    def test_real_hardware(self):
        for name in ("field/juno-csal/snapshot", "opencsd/TC2", "opencsd/tc2-ptm-rstk-t32"):
            capture = CORPUS / "captures" / name
            with self.subTest(name):
                check_ranges_add_up(self, view(self, capture), capture)


if __name__ == "__main__":
    main()
