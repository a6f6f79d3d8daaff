# SPDX-License-Identifier: LGPL-2.1-or-later
"""gst-nsr plot, read back pixel by pixel."""

import math
import re
import struct
from xml.etree import ElementTree

from support import BURSTS, EXACT, FRAMES, ToolCase, ffmpeg, write_wav

WIDTH, LEFT, RIGHT = 1200, 64, 1164
WAVE_TOP, WAVE_BOTTOM = 84, 244
LEVEL_TOP, LEVEL_BOTTOM = 262, 484
SOUND_GROUND, SOUND, THRESHOLD = (bytes.fromhex(c) for c in ("dcebfb", "1f68b8", "d9480f"))


class Plot(ToolCase):
    def plot(self, *args):
        self.nsr("plot", *args, "-fo", "out.png")
        self.read("out.png")

    def read(self, path):
        self.pixels = ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")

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

    def test_level_is_the_one_that_decides(self):
        write_wav("two.wav", struct.pack("<4h", 3277, 328, -3277, -328) * (FRAMES // 2), channels=2)
        self.plot("--threshold=-55", "--channel=1", "two.wav")
        self.assertAlmostEqual(self.height_of(SOUND, 30000) * 80, 40, delta=1)

    def test_opening_has_a_level_under_the_automatic_threshold(self):
        for frames in [FRAMES, FRAMES // 8]:
            self.plot(write_wav("a.wav", struct.pack("<2h", 4277, -2277) * (frames // 2)))
            heights = [self.height_of(SOUND, x) for x in (10000, 50000)]
            self.assertAlmostEqual(*heights, delta=0.01)
            self.assertLess(heights[0], 0.4)

    def test_waveform_is_to_scale(self):
        halves = [struct.pack("<2h", level, -level) * (FRAMES // 4) for level in (16000, 4000)]
        self.plot("--threshold=-55", write_wav("step.wav", b"".join(halves)))
        rows = range(WAVE_TOP, WAVE_BOTTOM)
        loud, quiet = (sum(self.pixel(x, y) == SOUND for y in rows) for x in (15000, 50000))
        self.assertAlmostEqual(loud, len(rows) - 8, delta=2)
        self.assertAlmostEqual(quiet, loud / 4, delta=2)

    def test_from_and_to(self):
        # The second burst, from 2.25 to 3 s, fills the middle half.
        self.plot(*EXACT, "--from=1.875", "--to=3.375", "in.wav")
        frames = [FRAMES * percent // 100 for percent in (5, 24, 26, 74, 76, 95)]
        expected = [False, False, True, True, False, False]
        self.assertEqual([self.pixel(frame, 85) == SOUND_GROUND for frame in frames], expected)
        self.assertEqual([self.pixel(frame, 140) == SOUND for frame in frames], expected)
        self.assert_fails("length is 4.00 s", "plot", "--from=5", "in.wav", "-o", "late.png")

    def test_svg_clips_to_the_regions(self):
        self.nsr("plot", *EXACT, write_wav("<a & b>.wav"), "-o", "out.svg")
        paths = ElementTree.parse("out.svg").findall(".//{*}clipPath/{*}path")
        numbers = [float(n) for path in paths for n in re.findall(r"[\d.]+", path.get("d"))]
        for frame in sum(BURSTS, ()):
            x = LEFT + (RIGHT - LEFT) * frame / FRAMES
            self.assertLess(min(abs(number - x) for number in numbers), 0.01)

    def test_extreme_audio_is_drawn(self):
        extremes = struct.pack("<4f", math.nan, math.inf, -1e30, 0) * 999
        ffmpeg("-f", "f32le", "-i", "-", "-c:a", "pcm_f32le", "extreme.wav", data=extremes)
        inputs = ["extreme.wav", write_wav("zeros.wav", bytes(800)), write_wav("one.wav", b"\0\1")]
        self.nsr("plot", "--threshold=-90", *inputs, "-o", "out")
        for name, shaded in [("extreme", True), ("zeros", False), ("one", True)]:
            self.read(f"out/{name}.png")
            self.assertEqual(self.pixel(30000, 85) == SOUND_GROUND, shaded, name)
