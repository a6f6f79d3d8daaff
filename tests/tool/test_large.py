# SPDX-License-Identifier: LGPL-2.1-or-later
"""More than 4 GiB, from a pipe whose header cannot say so into a file whose header must."""

import shutil
import subprocess

from support import ToolCase, probe, wav_header

BLOCK = b"\x11\x22" * (1 << 20)
BLOCKS = 2050
CHANNELS = 2


class Large(ToolCase):
    def test_piped_wav_becomes_rf64(self):
        if shutil.disk_usage(".").free < 2 * BLOCKS * len(BLOCK):
            self.skipTest("too little room for a temporary file of 4 GiB")
        command = ["gst-nsr", "squash", "-", "-o", "out.wav"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as tool:
            tool.stdin.write(wav_header(0x7FFFF000, CHANNELS, 48000))
            for _ in range(BLOCKS):
                tool.stdin.write(BLOCK)
        self.assertEqual(tool.returncode, 0)
        frames = BLOCKS * len(BLOCK) // (2 * CHANNELS)
        self.assertEqual(probe("out.wav")["duration_ts"], frames)
        self.assertEqual(self.regions("out.wav"), [(0, frames)])
