"""Installs and packages the build, and uses it from outside the checkout as a new user would."""

import os
import re
import shutil
import unittest

from captures import DEMO_INSTRUCTIONS
from support import BUILD, DEMO, ROOT, TRACELOOM, TestCase, main, run, traceloom

COUNTED = f"{DEMO_INSTRUCTIONS} instructions\n"


class Installed(TestCase):
    def setUp(self):
        self.folder = self.scratch()
        run("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        shutil.copy(ROOT / "examples/count.c", self.folder)

    def build_client(self, finding, *options):
        (self.folder / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.16)\nproject(client C)\n{finding}\n"
            "add_executable(count count.c)\ntarget_link_libraries(count traceloom::traceloom)\n")
        run("cmake", "-S", self.folder, "-B", self.folder / "build", *options)
        run("cmake", "--build", self.folder / "build", "--parallel", os.cpu_count())
        self.assertEqual(run(self.folder / "build/count", DEMO).stdout, COUNTED)

    def test_the_programs_run_from_any_prefix(self):
        example = self.prefix / "share/traceloom/example"
        self.assertIn("partition", run(self.prefix / "bin/traceloom", "profile", example).stdout)
        lister, = self.prefix.rglob("traceloom/compat/trc_pkt_lister")
        self.assertIn("I_ASYNC", run(lister, "-ss_dir", example, "-logstdout").stdout)
        self.assertEqual({path.parent
                          for path in self.prefix.rglob("libopencsd*")}, {lister.parent})
        run("cc", "-c", *self.prefix.glob("share/traceloom/target/*.c"), cwd=self.folder)

    def test_pkg_config(self):
        found, = self.prefix.rglob("traceloom.pc")
        flags = run("pkg-config", "--cflags", "--libs", "traceloom",
                    env={**os.environ, "PKG_CONFIG_PATH": str(found.parent)}).stdout.split()
        run("cc", "count.c", *flags, f"-Wl,-rpath,{found.parent.parent}", cwd=self.folder)
        self.assertEqual(run(self.folder / "a.out", DEMO).stdout, COUNTED)
        run("g++", "-fsyntax-only", "-xc++", self.prefix / "include/traceloom.h", *flags)

    def test_find_package(self):
        self.build_client("find_package(traceloom 0.1 REQUIRED)",
                          f"-DCMAKE_PREFIX_PATH={self.prefix}")

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_fetch_content(self):
        commit = run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
        self.build_client(
            f"""include(FetchContent)
            FetchContent_Declare(traceloom GIT_REPOSITORY {ROOT.as_uri()} GIT_TAG {commit})
            FetchContent_MakeAvailable(traceloom)""", "-DCMAKE_BUILD_TYPE=Debug")


class Package(TestCase):
    def test_the_deb(self):
        folder = self.scratch()
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
        package, = folder.glob("traceloom_*.deb")
        needs = run("dpkg-deb", "--field", package, "Depends").stdout
        self.assertEqual({*re.findall(r"lib(\D+)\d", needs)},
                         {"c", "capstone", "dw", "elf", "expat", "inih", "minizip", "zstd", "lzma",
                          "microhttpd"})
        run("dpkg-deb", "--extract", package, folder / "root")
        done = run("usr/bin/traceloom", "stats", "usr/share/traceloom/example", cwd=folder / "root")
        self.assertIn(str(DEMO_INSTRUCTIONS), done.stdout)


class Help(TestCase):
    def complete(self, *words):
        return run(
            "bash", "-c", f'. "{ROOT}/packaging/completion.bash"; COMP_WORDS=("$@");'
            'COMP_CWORD=$(($# - 1)); _traceloom "$1"; echo "${COMPREPLY[@]}"', "-", TRACELOOM,
            *words).stdout.split()

    def test_the_manual_has_every_command_and_option(self):
        manual = (ROOT / "packaging/traceloom.1").read_text().replace("\\-", "-")
        commands = self.complete("")
        self.assertEqual(len(commands), 13)
        for command in commands:
            options = re.findall(r"--[a-z][a-z-]+", traceloom(command, "--help").stdout)
            for word in [command, *options]:
                self.assertRegex(manual, rf"\n\.BI? {word}\s")

    def test_completion(self):
        self.assertEqual(self.complete("decode", "--ins"), ["--instructions"])
        self.assertEqual(self.complete("export", "--format", "l"), ["lcov", "llvm"])


if __name__ == "__main__":
    main()
