"""What is not read is refused by name, whatever is stated of it."""

import io
import tarfile
import zipfile

from dump_texts import ADDRESS, rows, saved
from support import TestCase, main, traceloom
from wrappings import itm_lines, readings

TRACE = itm_lines(readings(range(20)))


class Forms(TestCase):
    def refusal(self, data):
        """The message, which is the same whatever is stated."""
        self.path = self.scratch() / "dump"
        self.path.write_bytes(data)
        message = traceloom("log", self.path, status=1).stderr
        stated = traceloom("log", self.path, "--framing", "none", "--source", "itm", status=1)
        self.assertEqual(stated.stderr, message)
        return message

    def test_text_that_does_not_show_its_bytes(self):
        decimal = [f"{at:#x}:\t" + "\t".join(map(str, row)) for at, row in rows(TRACE, 8, ADDRESS)]
        self.assertRegex(self.refusal(saved(decimal)), "not in hexadecimal.*x/")
        for spelling in ("{:07x}", "{:07o}"):
            lines = [f"{spelling.format(at)} {row.hex(' ', -2)}" for at, row in rows(TRACE, 16)]
            self.assertRegex(self.refusal(saved(lines)), "hexdump or od.*hexdump -C")

    def test_a_pin_s_edges(self):
        self.assertIn("Async Serial", self.refusal(b"<SALEAE>" + bytes(40)))

    def test_an_archive_that_holds_trace(self):
        packed = [io.BytesIO(), io.BytesIO()]
        with zipfile.ZipFile(packed[0], "w") as archive:
            archive.writestr("swo.bin", TRACE)
        with tarfile.open(fileobj=packed[1], mode="w") as archive:
            member = tarfile.TarInfo("swo.bin")
            member.size = len(TRACE)
            archive.addfile(member, io.BytesIO(TRACE))
        for name, data in zip(("zip", "tar"), packed):
            self.assertRegex(self.refusal(data.getvalue()), f"a {name} archive; unpack it")


if __name__ == "__main__":
    main()
