"""Recordings in forms that newer versions of perf and Linux write."""

from support import CORPUS, TestCase, json_object, main, needs_corpus, traceloom

CASES = CORPUS / "cases/outside"


def profile(name, *words, **options):
    return json_object("profile", CASES / name, "--elf", CASES / "lld.elf", *words, **options)


@needs_corpus
class Recordings(TestCase):
    def test_inherited_events_have_a_total_for_each_thread(self):
        self.assertEqual({each["name"]: sum(each["events"].values())
                          for each in profile("inherit.data")["functions"]},
                         {"leaf": 30000, "start": 10000})

    def test_lost_samples_count_once(self):
        warning, = profile("lost.data")["warnings"]
        self.assertIn("lost 50 ", warning["message"])

    def test_filtered_samples_are_no_loss(self):
        self.assertEqual(profile("filtered.data", "--strict")["warnings"], [])

    def test_a_loss_that_was_overwritten_is_none(self):
        self.assertEqual(profile("snapshot.data", "--strict")["warnings"], [])

    def test_events_that_name_their_pmu_give_ratios(self):
        self.assertEqual(profile("pmu-names.data")["functions"][0]["instructions_per_cycle"], 2)

    def test_a_kernel_that_is_filed_under_its_path_is_checked(self):
        words = ["profile", CASES / "kernel-path.data", "--strict", "--elf"]
        self.assertIn("is refused", traceloom(*words, CASES / "wrong/vmlinux", status=1).stderr)
        self.assertEqual(json_object(*words, CASES / "right/vmlinux")["instructions"], 300)


if __name__ == "__main__":
    main()
