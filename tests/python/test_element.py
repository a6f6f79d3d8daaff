# SPDX-License-Identifier: LGPL-2.1-or-later
"""The module has the element's defaults, and each keyword does what its property does."""

import unittest

from support import SPEECH_RATE, TestCase, element_regions, need_programs, np, speech, to_s16

import nsr

need_programs("gst-launch-1.0")
VOICE = speech()
HUM = to_s16(0.02 * np.sin(2 * np.pi * 50 / SPEECH_RATE * np.arange(len(VOICE))))
CALL = np.stack([VOICE // 2, np.roll(VOICE, 5000) // 2], axis=1)


class Element(TestCase):
    def test_defaults(self):
        for x in VOICE, VOICE // 20, VOICE // 2 + 500, CALL:
            expected = element_regions("", x, SPEECH_RATE)
            self.assertGreater(len(expected), 1)
            self.assert_pairs(nsr.regions(x, SPEECH_RATE), expected)

    def test_each_setting(self):
        for x, others, name, value in (
            (VOICE, {}, "threshold", -30),
            (VOICE, {"threshold": -30}, "reference", "peak"),
            (VOICE, {"threshold": -90}, "auto_threshold", True),
            (VOICE, {}, "window_time", 0.1),
            (VOICE, {"threshold": -40}, "window_time", 0.0),
            (VOICE, {}, "window_length", 1000),
            (VOICE, {}, "min_silence", 3.0),
            (VOICE, {}, "min_sound", 1.5),
            (VOICE, {}, "pad_before", 0.033),
            (VOICE, {}, "pad_after", 0.011),
            (VOICE, {}, "max_region", 0.8),
            (VOICE, {}, "min_region", 3.0),
            (VOICE, {"pad_after": 3.0}, "keep_apart", True),
            (CALL, {}, "channel", 1),
            (VOICE // 2 + HUM, {"threshold": -45}, "highpass", 200),
        ):
            settings = {**others, name: value}
            properties = " ".join(
                f"{key.replace('_', '-')}={round(v * 1e9) if isinstance(v, float) else v}"
                for key, v in settings.items()
            )
            with self.subTest(properties):
                found = nsr.regions(x, SPEECH_RATE, **settings)
                self.assert_pairs(found, element_regions(properties, x, SPEECH_RATE))
                self.assertNotEqual(found.tolist(), nsr.regions(x, SPEECH_RATE, **others).tolist())


if __name__ == "__main__":
    unittest.main()
