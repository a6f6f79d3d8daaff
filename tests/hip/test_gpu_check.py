# SPDX-License-Identifier: LGPL-2.1-or-later
"""nsr-gpu-check on the stand-in for ROCm, and through it, where ROCm is looked for."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

STAND_IN = Path(os.environ["NSR_ROCM_STAND_IN"])


def check(*options, **changes):
    environment = {k: v for k, v in (os.environ | changes).items() if v is not None}
    command = [os.environ["NSR_GPU_CHECK"], *options]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


class Check(unittest.TestCase):
    def test_names_everything_and_agrees(self):
        result = check("--quick", "--device=1")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn(f"runtime: {STAND_IN}, HIP 7.1\n", result.stdout)
        self.assertRegex(result.stdout, r"device 1: Stand-in, gfx90a: .* kernels from NSR_GPU")
        for work in "spans", "regions", "stream":
            self.assertRegex(result.stdout, rf"\n  {work}, .* \d+\.\d +\d+\.\d  same\n")
        self.assertNotIn("Device 0", result.stdout)

    def test_wrong_results_are_a_fault(self):
        result = check("--quick", "--device=0", NSR_STAND_IN_DEAF="1")
        self.assertEqual(result.returncode, 1)
        self.assertIn("DIFFERENT", result.stdout)

    def test_says_what_is_missing(self):
        for options, changes, reason in [
            ([], {"NSR_STAND_IN": "neither"}, "no device found"),
            ([], {"NSR_GPU_KERNELS": "/no/such/kernels"}, "cannot be used: .*/no/such/kernels"),
            (["--device=2"], {}, "the last device is 1"),
        ]:
            with self.subTest(reason):
                result = check(*options, **changes)
                self.assertEqual(result.returncode, 3)
                self.assertRegex(result.stdout, reason)

    def test_wrong_options(self):
        for option in "--device=x", "--device=-5", "file.wav":
            self.assertEqual(check(option).returncode, 2)


class Layouts(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="my rocm")
        self.addCleanup(folder.cleanup)
        self.rocm = Path(folder.name)

    def install(self, name):
        path = self.rocm / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(STAND_IN)
        return path

    def test_the_newest_is_found(self):
        for name in [
            "lib/libamdhip64.so.5",
            "lib/libamdhip64.so.6",
            "core-7.9/lib/libamdhip64.so.7",
            "core-7.10/lib/libamdhip64.so.7",
        ]:
            with self.subTest(name):
                path = self.install(name)
                result = check("--device=9", LD_LIBRARY_PATH=None, ROCM_PATH=str(self.rocm))
                self.assertIn(f"runtime: {path},", result.stdout)


if __name__ == "__main__":
    unittest.main()
