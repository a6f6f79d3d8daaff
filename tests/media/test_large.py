# SPDX-License-Identifier: LGPL-2.1-or-later
"""WAV files beyond 2 and 4 GiB."""

import shutil
import struct
import subprocess
from pathlib import Path

from support import EXACT, ToolCase, probe, wav_header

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

    def test_samples_are_read_to_their_end_and_no_further(self):
        size, trailer = 2**31 + 10**6, b"junk\x40\0\0\0" + b"\x55" * 64
        riff = bytearray(wav_header(size))
        riff[4:8] = struct.pack("<I", 36 + size + len(trailer))
        ds64 = struct.pack("<4sIQQQI", b"ds64", 28, 72 + size + len(trailer), size, size // 2, 0)
        rf64 = b"RF64\xff\xff\xff\xffWAVE" + ds64 + wav_header(0xFFFFFFFF)[12:]
        for header in [riff, rf64]:
            with self.subTest(header[:4]), Path("sparse.wav").open("wb", buffering=0) as file:
                file.write(header)
                file.seek(len(header) + size - 1000)
                file.write(b"\x11" * 1000 + trailer)
                self.assertEqual(self.regions(*EXACT, file.name), [(size // 2 - 500, size // 2)])
