# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs in examples/. Meson puts the compiled ones on PATH."""

import os
import subprocess

from support import DEFAULT_REGIONS, RATE, ROOT, FolderCase, write_wav


class Examples(FolderCase):
    def assert_reads_utterances(self, program, **options):
        self.assertEqual(
            self.execute(program, write_wav("a ! b.wav"), **options).out.splitlines(),
            [
                f"utterance {index} at {start / RATE:.3f} s: {end - start} frames"
                for index, (start, end) in enumerate(DEFAULT_REGIONS)
            ],
        )
        self.assertIn("not found", self.execute(program, "missing.wav", status=1, **options).err)

    def test_utterances_in_c(self):
        self.assert_reads_utterances("nsr-utterances")

    def test_utterances_in_python(self):
        if subprocess.run(["/usr/bin/python3", "-c", "import gi"], check=False).returncode:
            self.skipTest("PyGObject is not installed")
        env = os.environ | {"LD_PRELOAD": os.environ["NSR_PRELOAD"]}
        self.assert_reads_utterances(ROOT / "examples/nsr-utterances.py", env=env)

    def test_dead_air(self):
        # A tick of 10 ms every 0.6 s.
        source = (
            "audiotestsrc is-live=true wave=ticks tick-interval=600000000 freq=1000"
            " samplesperbuffer=441 num-buffers=80"
        )
        self.assertEqual(
            self.execute("nsr-dead-air", "0.3", source).out.splitlines(),
            ["dead air since 0.0 s", "sound is back at 0.6 s"],
        )
