"""Logs with many cores or packets."""

import json
import re

from support import TestCase, json_lines, main, traceloom
from tracegen import uia


class Many(TestCase):
    def setUp(self):
        self.build = uia.Build()

    def log(self, packets):
        folder = self.scratch()
        (folder / "log.bin").write_bytes(b"".join(packets))
        return [folder / "log.bin", *self.build.write(folder)]

    def test_the_page_has_every_track_and_stays_small(self):
        record = self.build.record
        for cores in (65, 1000):
            words = self.log(self.build.packet([record(10, "startInstance", "job %d", 1),
                                                record(9000, "stopInstance", "job %d", 1)],
                                               core=core) for core in range(cores))
            page = traceloom("export", *words, "--format", "html", "-o", "-", "--strict").stdout
            data = json.loads(re.search('id="data">(.*?)</script>', page)[1])
            groups = {each["number"]: each["group"] for each in data["status"]["tracks"]}
            self.assertEqual(len({groups[box[0]] for box in data["picture"]["boxes"]}), cores)
            self.assertLess(len(page), 2 << 20)

    def test_small_packets_across_many_pages(self):
        words = self.log(self.build.packet([self.build.record(10 * n, "print", "%d", n)], n // 3,
                                           core=n % 3, size=100) for n in range(2000))
        self.assertEqual(sorted(int(each["text"]) for each in json_lines("log", *words)),
                         list(range(2000)))


if __name__ == "__main__":
    main()
