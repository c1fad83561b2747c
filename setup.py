"""Has CMake build the Python package and its libraries. pyproject.toml has the rest."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_py):  # type: ignore[misc]
    def run(self) -> None:
        folder = self.get_finalized_command("build").build_temp
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-DTRACELOOM_PROGRAMS=OFF",
                        "-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON",
                        f"-DTRACELOOM_PYTHON={sys.executable}"], check=True)
        subprocess.run(["cmake", "--build", folder, "--target", "python_package",
                        "--parallel", str(os.cpu_count() or 1)], check=True)
        # This copies the libraries themselves in place of the links to them.
        shutil.copytree(Path(folder, "python/traceloom"), Path(self.build_lib, "traceloom"),
                        dirs_exist_ok=True)


version, = re.findall(r'define TL_VERSION "(.*)"', (ROOT / "include/traceloom/base.h").read_text())
setup(version=version, cmdclass={"build_py": BuildWithCMake},
      # The wheel has machine code, but serves any version of Python.
      options={"build": {"build_base": "build/wheel"},
               "bdist_wheel": {"plat_name": sysconfig.get_platform()}})
