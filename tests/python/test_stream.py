# SPDX-License-Identifier: LGPL-2.1-or-later
"""nsr.Detector."""

import math
import unittest

import producer
from support import RATE, TestCase, bursts, noise, np, to_s16

import nsr

PAUSE, SOUND = (2, -80), (1, -20)


def feed_all(detector, pieces):
    return np.concatenate([*map(detector.feed, pieces), detector.drain()])


class Stream(TestCase):
    def test_pieces_give_the_regions_of_the_whole(self):
        x = to_s16(np.stack([bursts(1, 8), bursts(2, 8)]))
        cuts = np.sort(np.random.default_rng(1).integers(1000, x.shape[1], 50))
        cuts = np.sort(np.r_[cuts, cuts[:3], cuts[3:6] + 2])
        for settings in {}, {"channel": 1, "max_region": 0.7}, {"reference": "peak"}:
            detector = nsr.Detector(RATE, **settings)
            for clip, axis in (x, 1), (x.T, 0), (x.T.copy(), 0), (np.float32(x / 32768), 1):
                found = feed_all(detector, np.split(clip, cuts, axis))
                self.assert_pairs(found, nsr.regions(clip, RATE, **settings))
                detector.reset()

    def test_events(self):
        detector = nsr.Detector(RATE, threshold=-50, alarm_time=1.5, pad_before=0, pad_after=0)
        ((start, end),) = detector.feed(noise(PAUSE, SOUND, PAUSE))
        self.assertEqual(
            [event[:3] for event in detector.events],
            [
                ("alarm", 0, None),
                ("start", start, None),
                ("region", start, end),
                ("alarm", end, None),
            ],
        )
        self.assert_near([detector.events[i].level for i in (0, 2)], [-80, -20], 3)
        self.assertAlmostEqual(detector.threshold, -50)
        self.assertIn(5 * RATE - detector.decided, range(detector.delay + 1))
        self.assert_pairs(detector.drain(), [])
        self.assertEqual(detector.events, ())

    def test_delay(self):
        self.assertIsNone(nsr.Detector(RATE, min_silence=math.inf).delay)
        self.assertLessEqual(nsr.Detector(RATE, live=True).delay, 0.3 * RATE)

    def test_update(self):
        x = noise(PAUSE, SOUND, PAUSE)
        detector = nsr.Detector(RATE, threshold=-50)
        detector.update(pad_before=0)
        first = detector.feed(x)
        for wrong in {"pad_after": 0, "window_time": 1}, {"rate": 8000}, {"model": "other.onnx"}:
            with self.assertRaises(ValueError):
                detector.update(**wrong)
        detector.update(pad_before=1)
        self.assert_pairs(first, nsr.regions(x, RATE, threshold=-50, pad_before=0))
        later = nsr.regions(x, RATE, threshold=-50, pad_before=1) + len(x)
        self.assert_pairs(detector.feed(x), later)

    def test_a_wrong_piece_leaves_the_stream_as_it_was(self):
        x = np.stack([noise(PAUSE, SOUND, PAUSE)] * 2, axis=1)
        detector = nsr.Detector(RATE, channel=1)
        for piece, words in (x[:100], "first or last"), (x[:, 0], "channel"):
            with self.assertRaisesRegex(ValueError, words):
                detector.feed(piece)
        detector.feed(x[:1000])
        with self.assertRaisesRegex(TypeError, "dtype"):
            detector.feed(to_s16(x))
        with self.assertRaisesRegex(ValueError, "2 channels, and this piece 1"):
            detector.feed(x[:, 0])
        self.assert_pairs(feed_all(detector, [x[1000:]]), nsr.regions(x, RATE))
        with self.assertRaisesRegex(ValueError, "reset"):
            detector.feed(x)

    def test_settings_are_checked_at_once(self):
        for wrong in {"threshold": 200}, {"reference": "peak", "alarm_time": 1}, {"channel": 256}:
            with self.assertRaises(ValueError):
                nsr.Detector(RATE, **wrong)

    def test_a_second_call_at_the_same_time_is_refused(self):
        detector = nsr.Detector(RATE)
        piece = producer.Array(bursts(1))
        piece.make_ready = lambda stream: detector.reset()
        with self.assertRaisesRegex(RuntimeError, "one thread at a time"):
            detector.feed(piece)
        self.assert_pairs(detector.drain(), [])


if __name__ == "__main__":
    unittest.main()
