# SPDX-License-Identifier: LGPL-2.1-or-later
"""hip/compilers.py, among made-up compilers that refuse some options."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "hip/compilers.py"


class Compilers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def add(self, name, refuses="nothing at all"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f'#!/bin/sh\ncase "$*" in *"{refuses}"*) echo "error: {refuses}" >&2; exit 1; esac\n'
        )
        path.chmod(0o755)
        return str(path)

    def run_script(self, *arguments):
        environment = {"PATH": str(self.folder / "bin"), "ROCM_PATH": str(self.folder / "rocm")}
        command = [sys.executable, SCRIPT, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def commands(self, *arguments):
        lines = (
            line.split(" is built by ") for line in self.run_script(*arguments).stdout.splitlines()
        )
        return {target: command.split("\t") for target, command in lines}

    def test_plain_clang_comes_first_and_needs_no_rocm(self):
        self.add("rocm/bin/hipcc")
        self.add("bin/clang++-19")
        newest = self.add("bin/clang++-22")
        commands = self.commands("amd")
        self.assertLessEqual(
            {"gfx90a", "gfx942", "gfx10-3-generic", "gfx12-generic"}, set(commands)
        )
        for target, command in commands.items():
            self.assertEqual(command[0], newest)
            self.assertIn("-nogpuinc", command)
            self.assertIn(f"-mcode-object-version={6 if 'generic' in target else 4}", command)

    def test_rocm_builds_what_clang_cannot(self):
        clang = self.add("bin/clang++-19", refuses="gfx950")
        own = self.add("rocm/core-7.10/bin/amdclang++")
        commands = self.commands("amd", "gfx942", "gfx950")
        self.assertEqual({t: c[0] for t, c in commands.items()}, {"gfx942": clang, "gfx950": own})

    def test_an_old_hipcc_gets_named_targets(self):
        self.add("bin/hipcc", refuses="-generic")
        commands = self.commands("amd")
        self.assertIn("--genco", commands["gfx1031"])
        self.assertNotIn("gfx10-3-generic", commands)

    def test_a_target_asked_for_must_build(self):
        self.add("bin/clang++", refuses="gfx9999")
        result = self.run_script("amd", "gfx90a", "gfx9999")
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"gfx9999: .*clang\+\+: error: gfx9999")

    def test_nvcc_without_hopper(self):
        for refuses, has_hopper in ("compute_90", False), ("compute_50", True):
            command = " ".join(self.commands("nvidia", self.add("nvcc", refuses))["nvidia"])
            self.assertIn("compute_75", command)
            self.assertEqual("compute_90" in command, has_hopper)


if __name__ == "__main__":
    unittest.main()
