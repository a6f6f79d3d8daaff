# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tool says when it finds no sound or no pause, and whether following it helps."""

import re
import struct

from support import BURSTS, FRAMES, ToolCase, ffmpeg, samples, write_wav


def write_over_hum(path, amplitude):
    """The test audio, with a square wave in place of its zeros."""
    hum = struct.pack("<hh", amplitude, -amplitude) * (FRAMES // 2)
    return write_wav(path, bytes(a or b for a, b in zip(samples(), hum, strict=True)))


class Advice(ToolCase):
    def assert_advice_finds_the_bursts(self, complaint, *args):
        advice = self.nsr("list", *args).err
        self.assertRegex(
            advice, rf"{complaint} \(peak -\d+ dB, floor -\d+ dB, threshold -?\d+ dB\)"
        )
        regions = self.regions(*args, *re.findall(r"--\S+", advice))
        self.assertEqual(len(regions), len(BURSTS), advice)
        for (start, end), burst in zip(regions, BURSTS, strict=True):
            self.assertTrue(start <= burst[0] and end >= burst[1], regions)

    def test_threshold_too_high(self):
        self.assert_advice_finds_the_bursts("no sound found", "--threshold=0", "in.wav")

    def test_threshold_too_low(self):
        name = write_over_hum("hum.wav", 256)
        self.assert_advice_finds_the_bursts("no pause found", "--threshold=-60", name)

    def test_suggestion_is_relative_to_the_peak_if_the_threshold_is(self):
        name = write_over_hum("hum.wav", 256)
        ffmpeg("-i", name, "-af", "volume=-30dB", "-c", "pcm_s24le", "quiet.wav")
        self.assert_advice_finds_the_bursts("no pause found", "--reference=peak", "quiet.wav")

    def test_length_at_fault(self):
        self.assertRegex(self.nsr("list", "--min-sound=2", "in.wav").err, "shorter --min-sound\n")
        padded = self.nsr("list", "--pad-before=2", "--pad-after=2", "in.wav")
        self.assertRegex(padded.err, "shorter --pad-before or --pad-after\n")

    def test_none_for_regions_that_meet_in_their_pauses(self):
        options = ["--keep-apart", "--pad-before=1min", "--pad-after=1min"]
        self.assertEqual(self.nsr("list", *options, "in.wav").err, "")

    def test_only_the_levels_where_no_threshold_helps(self):
        ffmpeg("-f", "lavfi", "-i", "anullsrc=cl=5.1:r=48000", "-t", "3", "-c:a", "ac3", "mute.ts")
        ffmpeg("-f", "lavfi", "-i", "sine=d=3", "tone.wav")
        for name, complaint in [("mute.ts", "no sound"), ("tone.wav", "no pause")]:
            self.assertRegex(self.nsr("list", name).err, rf"{complaint} found \(peak[^)]*\)\n")
        self.assertIn("digital silence", self.nsr("list", write_wav("0.wav", bytes(800))).err)
