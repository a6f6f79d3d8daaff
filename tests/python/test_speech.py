# SPDX-License-Identifier: LGPL-2.1-or-later
"""detector="speech", with a made-up model."""

import contextlib
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from support import RATE, TONE_MODEL, TestCase, noise_then_tone, np, skip_file

import nsr

if not TONE_MODEL:
    skip_file("this build has no speech detector")
SPEECH = {"detector": "speech", "model": TONE_MODEL, "pad_before": 0, "pad_after": 0}


class Speech(TestCase):
    def test_every_call_keeps_only_speech(self):
        for rate in RATE, 44100:
            x = noise_then_tone(rate)
            found = nsr.regions(x, rate, **SPEECH)
            self.assert_near(found / rate, [[3, 4]], 0.05)
            self.assertEqual(len(nsr.trim(x, rate, **SPEECH)), found[0, 1] - found[0, 0])
            for pairs in nsr.regions(np.stack([x, x]), rate, batch=True, threads=2, **SPEECH):
                self.assert_pairs(pairs, found)
            detector = nsr.Detector(rate, **SPEECH)
            pieces = [*map(detector.feed, np.array_split(x, 33)), detector.drain()]
            self.assert_pairs(np.concatenate(pieces), found)

    def test_speech_threshold(self):
        x = noise_then_tone()
        with_the_noise = nsr.regions(x, RATE, speech_threshold=1e-30, **SPEECH)
        self.assertLess(with_the_noise[0, 0], RATE)
        with self.assertRaisesRegex(ValueError, "speech"):
            nsr.regions(x, RATE, speech_threshold=2, **SPEECH)

    def test_a_relative_path_follows_the_working_folder(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        model = Path(os.fsdecode(b"mod\xe8le.onnx"))
        shutil.copy(TONE_MODEL, folder / model)
        with contextlib.chdir(folder):
            found = nsr.regions(noise_then_tone(), RATE, detector="speech", model=model)
        self.assertEqual(len(found), 1)
        with self.assertRaisesRegex(nsr.ModelError, "le.onnx"):
            nsr.regions(noise_then_tone(), RATE, detector="speech", model=model)


if __name__ == "__main__":
    unittest.main()
