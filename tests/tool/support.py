# SPDX-License-Identifier: LGPL-2.1-or-later
"""Test audio with known regions, and a test case that works in a folder of its own.

ffmpeg makes the inputs and reads the outputs, as a user would.
"""

import json
import os
import random
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RATE = 16000
FRAMES = 64000
BURSTS = [(8000, 16001), (36000, 48000)]
# At the default window of 320 frames, and padding of 3200 and 4000.
DEFAULT_REGIONS = [(start - 319 - 3200, end + 319 + 4000) for start, end in BURSTS]
# With these options the regions are the bursts.
EXACT = ["--window-length=1", "--pad-before=0", "--pad-after=0"]


def samples(channels=1, width=2):
    """Signed little-endian samples: loud noise in BURSTS, and zeros around it."""
    generator = random.Random(channels)
    size = channels * width
    data = bytearray(FRAMES * size)
    for start, end in BURSTS:
        noise = bytearray(generator.randbytes((end - start) * size))
        noise[width - 1 :: width] = bytes(
            generator.choices([0x30, 0x21, 0xD0, 0xDE], k=len(noise) // width)
        )
        data[start * size : end * size] = noise
    return bytes(data)


def select(data, regions):
    """The bytes of `regions` in `data`, which is FRAMES long."""
    size = len(data) // FRAMES
    return b"".join(data[start * size : end * size] for start, end in regions)


def wav_header(data_size, channels=1, rate=RATE):
    """A plain 16-bit header, which has no speaker positions."""
    riff_size = min(data_size + 36, 0xFFFFFFFF)
    fields = (16, 1, channels, rate, rate * channels * 2, channels * 2, 16)
    return struct.pack(
        "<4sI8sIHHIIHH4sI", b"RIFF", riff_size, b"WAVEfmt ", *fields, b"data", data_size
    )


def write_wav(path, data=None, channels=1):
    data = samples(channels) if data is None else data
    Path(path).write_bytes(wav_header(len(data), channels) + data)
    return path


def ffmpeg(*args, data=b""):
    return subprocess.run(
        ["ffmpeg", "-v", "error", "-y", *args], input=data, stdout=subprocess.PIPE, check=True
    ).stdout


def encode(path, *options, channels=1, width=2):
    raw = {1: "s8", 2: "s16le", 3: "s24le", 4: "s32le"}[width]
    source = ["-f", raw, "-ar", str(RATE), "-ac", str(channels), "-i", "-"]
    ffmpeg(*source, *options, path, data=samples(channels, width))
    return path


def decode(path):
    """As doubles, which hold every format exactly."""
    return ffmpeg("-i", f"file:{path}", "-f", "f64le", "-")


def probe(path):
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", "-show_format", path]
    found = json.loads(subprocess.check_output(command))
    return found["format"] | found["streams"][0]


def commands(markdown, program):
    """The lines of the text's code blocks that run `program`."""
    blocks = re.findall(r"```\w*\n(.*?)```", markdown.replace("\\\n", ""), re.DOTALL)
    return [line for block in blocks for line in block.splitlines() if f"{program} " in line]


def files():
    """All files below the current folder, hidden ones too."""
    return sorted(str(path) for path in Path().rglob("*") if not path.is_dir())


class FolderCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)

    def execute(self, *command, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run(command, check=False, **options)
        result.out, result.err = (result.stdout or b"").decode(), (result.stderr or b"").decode()
        self.assertEqual(result.returncode, status, result.out + result.err)
        return result

    def assert_same_audio(self, actual, expected):
        self.assertEqual(len(actual), len(expected))
        self.assertTrue(actual == expected, "the samples differ")


class ToolCase(FolderCase):
    """Starts with in.wav. Meson puts the tool on PATH."""

    def setUp(self):
        super().setUp()
        write_wav("in.wav")

    def nsr(self, *args, **options):
        return self.execute("gst-nsr", *args, **options)

    def rows(self, *args, **options):
        lines = self.nsr("list", "--format=jsonl", *args, **options).out.split("\n")
        return [json.loads(line) for line in lines[:-1]]

    def regions(self, *args, **options):
        return [(row["start-frame"], row["end-frame"]) for row in self.rows(*args, **options)]

    def assert_fails(self, cause, *args, status=1, **options):
        """The tool says one line that matches `cause`, and leaves no new file."""
        before = files()
        result = self.nsr(*args, status=status, **options)
        self.assertRegex(result.err, rf"\Agst-nsr: [^\n]*(?:{cause})[^\n]*\n\Z")
        self.assertEqual(files(), before)
