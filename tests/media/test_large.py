# SPDX-License-Identifier: LGPL-2.1-or-later
"""Long inputs: flat memory, and WAV files beyond 2 and 4 GiB."""

import os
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
        command = ["gst-nsr", "squash", "--threshold=-60", "-", "-o", "out.wav"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as tool:
            tool.stdin.write(wav_header(0x7FFFF000, CHANNELS, 48000))
            for _ in range(BLOCKS):
                tool.stdin.write(BLOCK)
        self.assertEqual(tool.returncode, 0)
        frames = BLOCKS * len(BLOCK) // (2 * CHANNELS)
        self.assertEqual(probe("out.wav")["duration_ts"], frames)
        self.assertEqual(self.regions("--threshold=-60", "out.wav"), [(0, frames)])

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


class Memory(ToolCase):
    def peak_megabytes(self, minutes, command):
        """The input has a tone at each end, and nothing between."""
        size, tone = minutes * 60 * 192000, struct.pack("<4h", 8000, 8000, -8000, -8000) * 4800
        with Path("long.wav").open("wb") as file:
            file.write(wav_header(size, CHANNELS, 48000) + tone)
            file.seek(size - 2 * len(tone), os.SEEK_CUR)
            file.write(tone)
        # AddressSanitizer would keep what is freed.
        env = os.environ | {"ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=1"}
        with subprocess.Popen(command, shell=True, stdout=subprocess.DEVNULL, env=env) as tool:
            _, status, usage = os.wait4(tool.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss / 1024

    def test_memory_does_not_grow_with_the_input(self):
        for command in [
            "gst-nsr list --reference=peak long.wav",
            "gst-nsr trim long.wav -fo out.wav",
            "gst-nsr squash --min-silence=-1 long.wav -fo out.wav",
            "cat long.wav | gst-nsr trim --reference=peak - -fo out.wav",
            "gst-nsr plot --reference=peak long.wav -fo out.png",
        ]:
            with self.subTest(command):
                # Ten minutes more are 110 MiB of samples.
                growth = self.peak_megabytes(11, command) - self.peak_megabytes(1, command)
                self.assertLess(growth, 20)
