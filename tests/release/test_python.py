"""Installs the Python package in each of its ways, outside the checkout, and runs its main job."""

import os
import shutil
import unittest

from captures import DEMO_INSTRUCTIONS
from support import BUILD, DEMO, PYTHON, ROOT, TestCase, main, run

MAIN_JOB = """
import traceloom
with traceloom.open("example") as capture:
    print(sum(batch.instructions.sum() for batch in capture.ranges()),
          capture.profile()["instructions"])
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libtraceloom" in line})
"""


class NewUser(TestCase):
    def setUp(self):
        self.folder = self.scratch().resolve()
        shutil.copytree(DEMO, self.folder / "example")
        # With this kind of build nothing is optimised, which saves most of the compiler's time.
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder),
                            "CMAKE_BUILD_TYPE": "None"}

    def run_outside(self, *command):
        return run(*command, cwd=self.folder, env=self.environment, timeout=900).stdout

    def check_main_job(self, python):
        counts, libraries = self.run_outside(python, "-Werror", "-c", MAIN_JOB).splitlines()
        self.assertEqual(counts, f"{DEMO_INSTRUCTIONS} {DEMO_INSTRUCTIONS}")
        self.assertEqual([path.startswith(str(self.folder)) for path in libraries.split()],
                         [True, True])
        self.assertIn("--scheduler", self.run_outside(python, "-m", "traceloom.fleet", "--help"))

    def pip_install(self, what):
        """The system's packages stand in for those of an index."""
        self.run_outside(PYTHON, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
        python = self.folder / "venv/bin/python"
        self.run_outside(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", what)
        self.check_main_job(python)

    def test_a_wheel_that_is_built_from_the_source_archive(self):
        self.run_outside(PYTHON, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
        wheel, = self.folder.glob("dist/traceloom-*-py3-none-linux_*.whl")
        self.pip_install(wheel)

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_a_git_url(self):
        self.pip_install(f"git+{ROOT.as_uri()}")

    def test_the_deb(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        tool, = self.folder.glob("traceloom_*.deb")
        package, = self.folder.glob("python3-traceloom_*.deb")
        self.assertIn(f"traceloom (= {tool.name.split('_')[1]})",
                      run("dpkg-deb", "--field", package, "Depends").stdout)
        self.assertNotIn("python3", run("dpkg-deb", "--contents", tool).stdout)
        for each in (tool, package):
            run("dpkg-deb", "--extract", each, self.folder / "root")
        self.environment["PYTHONPATH"] = str(self.folder / "root/usr/lib/python3/dist-packages")
        self.check_main_job(PYTHON)


if __name__ == "__main__":
    main()
