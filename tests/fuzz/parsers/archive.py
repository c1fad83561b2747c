"""An APK, with and without 64-bit sizes."""

import io
import zipfile

from captures import DEMO_ELF


def archive(is_large):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as packed:
        packed.writestr(zipfile.ZipInfo("classes.dex"), bytes(200), zipfile.ZIP_DEFLATED)
        with packed.open(zipfile.ZipInfo("lib/libdemo.so"), "w", force_zip64=is_large) as entry:
            entry.write(DEMO_ELF.read_bytes()[:64])
    return data.getvalue()


def seeds():
    return map(archive, (False, True))
