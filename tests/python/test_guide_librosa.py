# SPDX-License-Identifier: LGPL-2.1-or-later
"""The migration guide's equivalents of librosa, and the differences it names, run beside it."""

import unittest

from guide import row
from support import RATE, TestCase, need_module, np, speech

import nsr

effects = need_module("librosa.effects")
WINDOW, HOP = 2048, 512


def both(function, y):
    names = {"effects": effects, "nsr": nsr, "y": y, "sr": RATE}
    return [eval(call, names) for call in row(f"effects.{function}(y)")]


def blocks(*parts):
    """Each part is its frames and its amplitude."""
    return np.concatenate([np.full(frames, value, np.float32) for frames, value in parts])


class Librosa(TestCase):
    def test_clear_sounds_are_half_a_window_longer_at_each_end(self):
        y = np.float32(speech() / 32768)
        y[np.abs(y) < 0.02] = 0
        theirs, ours = both(
            "split", blocks((9000, 0), (9000, 1), (9000, 0), (7777, 0.1), (9000, 0))
        )
        self.assert_near(ours, theirs + np.array([-WINDOW, WINDOW]) // 2, HOP)
        (theirs, _), ours = both("trim", y)
        self.assert_near(len(ours), len(theirs) + WINDOW, HOP)

    def test_sounds_up_to_two_windows_apart_merge(self):
        for pause, counts in (
            (WINDOW - 10, [1, 1]),
            (WINDOW + HOP, [2, 1]),
            (2 * WINDOW - 10, [2, 1]),
            (2 * WINDOW + 10, [2, 2]),
        ):
            found = both("split", blocks((9000, 1), (pause, 0), (9000, 1)))
            self.assertEqual([len(pairs) for pairs in found], counts)

    def test_an_end_can_differ_by_seconds(self):
        faint = (WINDOW, 10 ** (-59.8 / 20))
        y = blocks((20 * HOP, 1), (100 * HOP + HOP // 2, 0), faint, (9000, 0))
        (theirs, _), ours = both("trim", y)
        self.assertGreater(len(ours) - len(theirs), 3 * RATE)

    def test_zeros(self):
        (theirs, _), ours = both("trim", blocks((9000, 0)))
        self.assertEqual((len(theirs), len(ours)), (9000, 0))


if __name__ == "__main__":
    unittest.main()
