# SPDX-License-Identifier: LGPL-2.1-or-later
"""gst-nsr plot, read back pixel by pixel."""

import math
import struct
from pathlib import Path
from xml.etree import ElementTree

from support import BURSTS, EXACT, FRAMES, ToolCase, ffmpeg, write_wav

WIDTH, LEFT, RIGHT = 1200, 64, 1164
LEVEL_TOP, LEVEL_BOTTOM = 262, 484
SOUND_GROUND, SOUND, THRESHOLD = (bytes.fromhex(c) for c in ("dcebfb", "1f68b8", "d9480f"))


class Plot(ToolCase):
    def plot(self, *args):
        self.nsr("plot", *args, "-fo", "out.png")
        self.pixels = ffmpeg("-i", "out.png", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")

    def pixel(self, frame, y):
        at = 3 * (y * WIDTH + LEFT + (RIGHT - LEFT) * frame // FRAMES)
        return self.pixels[at : at + 3]

    def height_of(self, colour, frame):
        """Where `colour` is closest in the level panel: 0 at its top, 1 at its bottom."""
        rows = range(LEVEL_TOP, LEVEL_BOTTOM)
        row = min(rows, key=lambda y: math.dist(self.pixel(frame, y), colour))
        return (row - LEVEL_TOP) / len(rows)

    def test_regions_are_shaded(self):
        self.plot(*EXACT, "in.wav")
        for start, end in BURSTS:
            frames = [start - 150, start + 150, end - 150, end + 150]
            shaded = [self.pixel(frame, 85) == SOUND_GROUND for frame in frames]
            self.assertEqual(shaded, [False, True, True, False])

    def test_level_and_threshold_are_to_scale(self):
        # A level of -20 dB, on a scale down to -80 dB.
        write_wav("steady.wav", struct.pack("<2h", 3277, -3277) * (FRAMES // 2))
        for options in [["--threshold=-55"], ["--threshold=-35", "--reference=peak"]]:
            self.plot(*options, "steady.wav")
            self.assertAlmostEqual(self.height_of(SOUND, 30000) * 80, 20, delta=1)
            self.assertAlmostEqual(self.height_of(THRESHOLD, 30000) * 80, 55, delta=1)

    def test_svg(self):
        self.nsr("plot", write_wav("<a & b>.wav"), "-o", "out.svg")
        self.assertTrue(ElementTree.parse("out.svg").getroot().tag.endswith("svg"))

    def test_extreme_audio_is_drawn(self):
        extremes = struct.pack("<4f", math.nan, math.inf, -1e30, 0) * 999
        ffmpeg("-f", "f32le", "-i", "-", "-c:a", "pcm_f32le", "extreme.wav", data=extremes)
        inputs = ["extreme.wav", write_wav("zeros.wav", bytes(800)), write_wav("one.wav", b"\0\1")]
        self.nsr("plot", *inputs, "-o", "out")
        self.assertEqual([path.read_bytes()[1:4] for path in Path("out").iterdir()], [b"PNG"] * 3)
