"""Every listing of the corpus, line for line against OpenCSD 1.8.0's."""

import sys

from support import BUILD, CORPUS, TestCase, main, needs_corpus, run


@needs_corpus
class Conformance(TestCase):
    def test_every_case(self):
        output = run(sys.executable, CORPUS / "tools/conformance", BUILD).stdout
        self.assertRegex(output, r"[1-9]\d* passed, 0 failed")


if __name__ == "__main__":
    main()
