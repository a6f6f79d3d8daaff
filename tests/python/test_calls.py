# SPDX-License-Identifier: LGPL-2.1-or-later
"""The results of regions(), trim() and spans(), and their arguments."""

import math
import unittest

from support import RATE, TestCase, bursts, naive_regions, naive_span, noise, np

import nsr

LENGTHS = [64000, 0, 1, 30001, 63999]


def padded_batch():
    return np.stack([bursts(seed) for seed in range(len(LENGTHS))])


class Regions(TestCase):
    def test_follow_the_rule(self):
        for seed in range(20):
            rng, x = np.random.default_rng(seed), bursts(seed)
            window, silence, before, after = rng.integers(1, 3000, 4).tolist()
            found = nsr.regions(
                x,
                RATE,
                threshold=-45,
                window_time=window / RATE,
                min_silence=silence / RATE,
                pad_before=before / RATE,
                pad_after=after / RATE,
            )
            self.assert_pairs(found, naive_regions(x, -45, window, silence, before, after))

    def test_times_are_rounded_to_the_nearest_frame(self):
        x = np.zeros(100000, np.float32)
        x[90000] = 1
        for seconds, frames in (0.005, 221), (0.00499, 220), (1.015, 44762), (math.inf, 90000):
            found = nsr.regions(x, 44100.0, threshold=-20, window_length=1, pad_before=seconds)
            self.assertEqual(found[0, 0], 90000 - frames)

    def test_none_is_the_default(self):
        x = bursts(1)
        found = nsr.regions(x=x, rate=RATE, threshold=None, pad_after=None, lengths=None)
        self.assert_pairs(found, nsr.regions(x, RATE))

    def test_silence_has_none(self):
        for x in np.zeros(RATE), np.zeros(0), np.zeros((0, 2)), np.zeros((2, 0)):
            self.assert_pairs(nsr.regions(x, RATE), [])
            self.assertEqual(nsr.trim(x, RATE).size, 0)

    def test_a_batch_gives_what_its_clips_do(self):
        batch = padded_batch()
        clips = [row[:length] for row, length in zip(batch, LENGTHS, strict=True)]
        for settings in {}, {"threshold": -40, "max_region": 0.5}, {"reference": "peak"}:
            expected = [nsr.regions(clip, RATE, **settings).tolist() for clip in clips]
            for x, threads in (batch, 1), (batch, 3), (np.concatenate(clips), 0):
                found = nsr.regions(x, RATE, lengths=LENGTHS, threads=threads, **settings)
                self.assertEqual([pairs.tolist() for pairs in found], expected)
        for row, pairs in zip(batch, nsr.regions(batch, RATE, batch=True), strict=True):
            self.assert_pairs(pairs, nsr.regions(row, RATE))
        self.assertEqual(nsr.regions(batch[:0], RATE, batch=True), [])

    def test_earlier_calls_change_nothing(self):
        x = bursts(2)
        first = nsr.regions(x, RATE)
        for threshold in range(-60, -20):
            nsr.regions(x * 30, RATE)
            found = nsr.regions(x, RATE, threshold=threshold)
            self.assert_pairs(found, naive_regions(x, threshold, 320, 8000, 3200, 4000))
        self.assert_pairs(nsr.regions(x, RATE), first)


class Trim(TestCase):
    def test_is_a_view_from_the_first_region_to_the_last(self):
        click, pause, sound = (0.002, -10), (1, -80), (0.5, -20)
        mono = noise(pause, click, pause, sound, pause, sound, pause, click, pause)
        stereo = np.stack([mono, -mono], axis=1)
        for settings, count in ({}, 4), ({"min_sound": 0.1}, 2), ({"reference": "peak"}, 4):
            regions = nsr.regions(mono, RATE, **settings)
            self.assertEqual(len(regions), count)
            kept = slice(regions[0, 0], regions[-1, 1])
            for x, expected in (
                (mono, mono[kept]),
                (stereo, stereo[kept]),
                (stereo.T, stereo[kept].T),
            ):
                found = nsr.trim(x, RATE, **settings)
                self.assertEqual(found.__array_interface__, expected.__array_interface__)


class Spans(TestCase):
    def test_follow_the_rule(self):
        batch = padded_batch()
        self.assert_pairs(nsr.spans(batch), [naive_span(row) for row in batch])
        for threshold, window, power in (-30, 100, None), (-45, 333, 1), (-20, 1, 0.1):
            found = nsr.spans(
                batch, LENGTHS, threshold=threshold, window_length=window, reference_power=power
            )
            expected = [
                naive_span(row[:length], threshold, window, power)
                for row, length in zip(batch, LENGTHS, strict=True)
            ]
            self.assert_pairs(found, expected)

    def test_lengths_of_any_integer_type(self):
        batch = padded_batch()
        expected = nsr.spans(batch, LENGTHS, threshold=-30)
        backwards = np.array(LENGTHS[::-1])[::-1]
        for lengths in tuple(LENGTHS), np.int32(LENGTHS), np.uint64(LENGTHS), backwards:
            self.assert_pairs(nsr.spans(batch, lengths, threshold=-30, threads=2), expected)

    def test_empty_batches_and_clips(self):
        self.assert_pairs(nsr.spans(np.zeros((0, 100))), [])
        self.assert_pairs(nsr.spans(np.zeros((0, 100)), []), [])
        self.assert_pairs(nsr.spans(np.zeros((2, 0))), [[0, 0], [0, 0]])


class Arguments(TestCase):
    def test_wrong_settings_are_named(self):
        for error, name, value in (
            (TypeError, "treshold", -40),
            (TypeError, "alarm_time", 1),
            (TypeError, "threshold", "-40"),
            (TypeError, "threshold", True),
            (TypeError, "keep_apart", "no"),
            (TypeError, "model", 3),
            (TypeError, "rate", None),
            (ValueError, "rate", 0),
            (ValueError, "rate", 8000.5),
            (ValueError, "rate", 2**40),
            (ValueError, "threshold", math.nan),
            (ValueError, "threshold", -1000),
            (ValueError, "threshold", 101),
            (ValueError, "min_silence", -1),
            (ValueError, "pad_after", math.nan),
            (ValueError, "window_length", 0),
            (ValueError, "channel", 1),
            (ValueError, "channel", -2),
            (ValueError, "highpass", RATE),
            (ValueError, "reference", "max"),
            (ValueError, "detector", 1),
            (ValueError, "backend", "cuda"),
        ):
            for call in nsr.regions, nsr.trim:
                with self.subTest(name=name, value=value), self.assertRaises(error) as caught:
                    call(bursts(1, 0.1), **{"rate": RATE, name: value})
                self.assertIn(name, str(caught.exception).replace("high-pass", "highpass"))

    def test_wrong_calls(self):
        x = np.zeros((2, 1000))
        for error, words, call in (
            (TypeError, "'rate'", lambda: nsr.regions(x)),
            (TypeError, "positional", lambda: nsr.regions(x, RATE, -40)),
            (TypeError, "multiple values", lambda: nsr.regions(x, RATE, rate=RATE)),
            (TypeError, "'lengths'", lambda: nsr.trim(x, RATE, lengths=[1, 1])),
            (TypeError, "lengths must", lambda: nsr.spans(x, RATE)),
            (TypeError, "lengths must", lambda: nsr.spans(x, [0.5, 1.0])),
            (ValueError, "2 clips and 1 lengths", lambda: nsr.spans(x, [5])),
            (ValueError, r"lengths\[1\].* not 1001", lambda: nsr.spans(x, [5, 1001])),
            (ValueError, r"lengths\[1\].* not 501", lambda: nsr.spans(x[:, :500], [5, 501])),
            (ValueError, r"lengths\[0\].* not -1", lambda: nsr.spans(x, [-1, 1])),
            (ValueError, r"lengths\[1\].* 400 frames", lambda: nsr.spans(x[0], [600, 600])),
            (ValueError, "batch=False", lambda: nsr.regions(x, RATE, batch=False, lengths=[1, 1])),
            (ValueError, "window", lambda: nsr.regions(x, RATE, window_time=math.inf)),
            (nsr.GpuError, "GPU", lambda: nsr.spans(x, backend="hip", device_id=999)),
            (
                nsr.ModelError,
                "speech",
                lambda: nsr.trim(x, RATE, detector="speech", model="speech"),
            ),
        ):
            with self.subTest(words), self.assertRaisesRegex(error, words):
                call()


if __name__ == "__main__":
    unittest.main()
