# SPDX-License-Identifier: LGPL-2.1-or-later
"""The migration guide's equivalents of pydub, run beside it."""

import math
import unittest

from guide import kept, row
from support import RATE, SPEECH_RATE, TestCase, need_module, noise, np, speech, to_s16

import nsr

pydub = need_module("pydub")
silence = need_module("pydub.silence")
PAUSE, SOUND = (1, -70), (1, -15)
SOUNDS = to_s16(noise(PAUSE, SOUND, (0.3, -70), SOUND, (0.7, -70), SOUND, PAUSE, SOUND, PAUSE))


def both(calls, samples, rate=RATE):
    audio = pydub.AudioSegment(samples.tobytes(), sample_width=2, frame_rate=rate, channels=1)
    x = np.array(audio.get_array_of_samples()).reshape(-1, audio.channels)
    names = vars(silence) | {"audio": audio, "x": x, "rate": rate, "nsr": nsr, "math": math}
    return [eval(call, names) for call in calls]


class Pydub(TestCase):
    def test_detect_nonsilent(self):
        theirs, ours = both(row("(audio, 500, -40)"), SOUNDS)
        self.assert_near(ours * 1000 / RATE, theirs, 23)

    def test_more_of_speech_is_kept(self):
        theirs, ours = both(row("(audio, 500, -40)"), speech(), SPEECH_RATE)
        self.assertGreater(len(theirs), 2)
        for start, end in np.array(theirs) * SPEECH_RATE // 1000:
            self.assertTrue(any((ours[:, 0] <= start) & (end <= ours[:, 1])))

    def test_split_on_silence(self):
        calls = row("keep_silence=400)")
        keeping_all = calls[0].replace("400", "True"), calls[1].replace("0.4", "math.inf")
        for pieces, ours in both(calls, SOUNDS), both(keeping_all, SOUNDS):
            theirs = [kept(SOUNDS, np.array(piece.get_array_of_samples()))[0] for piece in pieces]
            self.assert_near(ours, theirs, 0.023 * RATE)

    def test_detect_leading_silence(self):
        for x, rate in (SOUNDS, RATE), (speech(), SPEECH_RATE):
            theirs, ours = both(row("(audio, -50)"), x, rate)
            self.assert_near(ours * 1000 / rate, theirs, 10)


if __name__ == "__main__":
    unittest.main()
