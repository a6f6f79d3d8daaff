# SPDX-License-Identifier: LGPL-2.1-or-later
"""pip installs the module from a checkout, a wheel and a git URL, where pkg-config knows neither
GStreamer nor FFmpeg. It works offline, with this Python's meson-python and NumPy."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from support import ROOT, need_module, need_programs, skip_file

need_module("mesonpy")
need_module("pip")
need_programs("git", "pkg-config", "readelf")
if not (ROOT / ".git").exists():
    skip_file("this is not a git checkout")

OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
# Each build would compile the GPU kernels anew.
OFFLINE += ["--config-settings=setup-args=-Dauto_features=disabled"]
USE = "import nsr, numpy as np; print(nsr.regions(np.sin(range(999)), 8000).tolist(), nsr.__file__)"


def run(*command, **options):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


class Pip(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checkout = self.folder / "a checkout"
        for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
            (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.checkout / name)

        known = self.folder / "pkgconfig"
        known.mkdir()
        for path in run("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
            for file in Path(path).glob("*.pc"):
                if not file.name.startswith(("gst", "libav", "libsw")):
                    shutil.copy(file, known)
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(Path.home()),
            "PKG_CONFIG_LIBDIR": str(known),
            "CFLAGS": "-O0",
        }

    def pip(self, *arguments):
        run(sys.executable, "-m", "pip", *arguments, *OFFLINE, env=self.environment)

    def check_install(self, source):
        site = self.folder / "site"
        self.pip("install", "--target", site, source)
        # The checkout's own folder nsr/ must not hide the module.
        environment = self.environment | {"PYTHONPATH": str(site)}
        said = run(sys.executable, "-c", USE, cwd=self.checkout, env=environment)
        self.assertEqual(said.strip(), f"[[0, 999]] {site}/nsr/__init__.py")
        self.assertNotRegex(run("readelf", "-d", site / "nsr/_nsr.abi3.so"), "libgst|libav|libnsr")

    def test_checkout(self):
        self.check_install(self.checkout)

    def test_wheel(self):
        self.pip("wheel", "--wheel-dir", self.folder, self.checkout)
        (wheel,) = self.folder.glob("nsr-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            files = {name for name in archive.namelist() if ".dist-info/" not in name}
        package = "__init__.py", "_libraries.py", "_nsr.abi3.so", "_nsr.pyi", "py.typed"
        self.assertEqual(files, {f"nsr/{name}" for name in package})
        self.check_install(wheel)

    def test_git_url(self):
        git = "git", "-C", self.checkout, "-c", "user.name=test", "-c", "user.email=test@localhost"
        for command in ["init"], ["add", "."], ["commit", "-m", "Everything"]:
            run(*git, *command, env=self.environment)
        self.check_install(f"git+{self.checkout.as_uri()}")


if __name__ == "__main__":
    unittest.main()
