# SPDX-License-Identifier: LGPL-2.1-or-later
"""How arrays get in: their types, shapes and layouts, and who holds them meanwhile."""

import array
import contextlib
import ctypes
import itertools
import multiprocessing
import sys
import threading
import tracemalloc
import unittest
from concurrent.futures import ThreadPoolExecutor

import producer
from support import RATE, TestCase, bursts, naive_regions, naive_span, np, to_s16

import nsr

BARE = {"threshold": -35, "min_silence": 0, "pad_before": 0, "pad_after": 0}


def regions(x, **settings):
    return nsr.regions(x, RATE, **BARE, **settings)


def expected(frames_by_channels):
    return naive_regions(frames_by_channels, -35, 320)


def stereo(seed=1, seconds=4):
    return np.stack([bursts(seed, seconds), bursts(seed + 100, seconds)], axis=1)


class Types(TestCase):
    def test_every_sample_type(self):
        x = np.float64(np.clip(np.round(bursts(1) * 128), -128, 127) / 128)
        for samples in (
            x,
            np.float32(x),
            np.float16(x),
            np.int8(x * 128),
            np.uint8(x * 128 + 128),
            np.int16(x * 2**15),
            np.int32(x * 2**31),
            array.array("f", x),
            array.array("B", np.uint8(x * 128 + 128)),
            memoryview(to_s16(x).tobytes()).cast("h"),
            np.frombuffer(b"?" + x.tobytes(), offset=1),
            (ctypes.c_double * len(x))(*x),
        ):
            with self.subTest(memoryview(samples).format):
                self.assert_pairs(regions(samples), expected(x))

    def test_other_types_are_refused_by_name(self):
        for dtype in (
            "int64",
            "uint16",
            "bool",
            "complex64",
            "object",
            np.dtype("f4").newbyteorder(),
        ):
            with self.assertRaisesRegex(TypeError, f"not {dtype}"):
                regions(np.zeros(1000, dtype))
        for x, words in (
            ([0.0] * 1000, "not list"),
            ("talk.wav", "not str"),
            (bytes(1000), "frombuffer"),
            (bytearray(1000), "frombuffer"),
            (array.array("q", [0]), "'q'"),
        ):
            with self.assertRaisesRegex(TypeError, words):
                regions(x)

    def test_trim_of_a_plain_buffer_is_a_view(self):
        x = array.array("f", bursts(1))
        self.assertIs(nsr.trim(x, RATE).obj, x)


class Shapes(TestCase):
    def test_unclear_or_wrong_shapes_are_refused(self):
        for shape, settings, words in (
            ((160, 2), {}, "first or last"),
            ((2, 256), {}, "first or last"),
            ((1, 100), {}, "first or last"),
            ((4, 2, 2), {"batch": True}, "first or last"),
            ((9, 1000), {}, "batch=True or channels_first=True"),
            ((300, 1000), {}, "batch=True"),
            ((3, 2, 1000), {}, "batch=True"),
            ((1000, 2), {"channels_first": True}, "gives it 1000"),
            ((2, 1000), {"batch": True, "channels_first": True}, "is mono"),
            ((), {}, "not 0"),
            ((1, 1, 1, 1000), {"batch": True}, "not 4"),
        ):
            with self.subTest(shape), self.assertRaisesRegex(ValueError, words):
                regions(np.zeros(shape), **settings)

    def test_the_caller_can_settle_them(self):
        x = np.ones((160, 2))
        self.assert_pairs(regions(x, channels_first=False), [[0, 160]])
        self.assert_pairs(regions(x, channels_first=True), [[0, 2]])
        self.assert_pairs(regions(np.ones((9, 1000)), channels_first=True), [[0, 1000]])
        self.assert_pairs(regions(np.ones((9, 1000)), batch=False), [[0, 1000]])

    def test_any_layout_of_a_batch(self):
        clips = np.stack([stereo(seed, 1.5) for seed in range(3)])
        steps = slice(None), slice(1, None), slice(None, None, 2), slice(None, None, -1)
        rng = np.random.default_rng(1)
        for order, _ in itertools.product(itertools.permutations(range(3)), range(12)):
            stored = clips.transpose(order).copy().transpose(np.argsort(order))
            x = stored[tuple(steps[i] for i in rng.integers(0, 4, 3))]
            wanted = [expected(clip) for clip in x]
            spans = [naive_span(clip, -20) for clip in x]
            for batch in x, x.transpose(0, 2, 1), producer.Array(x):
                self.assertEqual([r.tolist() for r in regions(batch, batch=True)], wanted)
                self.assert_pairs(nsr.spans(batch, threshold=-20), spans)
            for clip in x[0], x[0].T:
                self.assert_pairs(regions(clip), wanted[0])

    def test_repeated_rows(self):
        x = bursts(1)
        self.assert_pairs(nsr.spans(np.broadcast_to(x, (3, len(x)))), [naive_span(x)] * 3)
        self.assert_pairs(regions(np.broadcast_to(x, (2, len(x)))), expected(x))

    def test_usual_layouts_are_not_copied(self):
        x = stereo()
        planar = x.T.copy()

        def allocated(call, clip):
            tracemalloc.start()
            call(clip)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            return peak

        for clip in x, x.T, x[5:-5], planar, planar.T, planar[:, 5:-5], planar[1]:
            self.assertLess(allocated(regions, clip), 20000)
        self.assertLess(allocated(nsr.spans, planar[:, 5:-5]), 20000)
        self.assertGreater(allocated(regions, x[::2]), 20000)


class DLPack(TestCase):
    def test_each_form(self):
        for form in producer.OldArray, producer.Array, producer.ExchangeArray:
            for x in stereo(), stereo().T.copy(), to_s16(stereo()).T:
                lent = form(x)
                self.assert_pairs(regions(lent), regions(x))
                with self.assertRaises(ValueError):
                    regions(lent, channel=2)
                self.assertEqual(lent.lent, 0)

    def test_other_devices_and_versions_are_refused(self):
        with self.assertRaisesRegex(ValueError, "CUDA or ROCm"):
            regions(producer.Array(stereo(), device=(producer.METAL, 0)))
        lent = producer.Array(stereo())
        lent.versioned.version[0] = 2
        with self.assertRaisesRegex(BufferError, "DLPack 2"):
            regions(lent)


class Sharing(TestCase):
    def test_no_reference_is_kept(self):
        x, lengths = stereo(1, 0.5).T.copy(), np.array([5, 10**6])
        calls = (
            lambda: regions(x[:, ::2]),
            lambda: nsr.trim(x, RATE),
            lambda: regions(x, lengths=[5, 6]),
            lambda: nsr.spans(x, lengths),
            lambda: regions(x, highpass=-1),
            lambda: nsr.Detector(RATE, alarm_time=0.01).feed(x),
        )

        def counts_after(rounds):
            for call in calls * rounds:
                with contextlib.suppress(ValueError):
                    call()
            # Python keeps the names of attributes that were looked up.
            (sys._clear_internal_caches if sys.version_info >= (3, 13) else sys._clear_type_cache)()
            return sys.getrefcount(x), sys.getrefcount(lengths), sys.getallocatedblocks()

        before = counts_after(100)
        after = counts_after(300)
        self.assertEqual(after[:2], before[:2])
        self.assertLess(after[2] - before[2], 100)

    def test_calls_release_the_gil(self):
        """With no forced switches, the other thread can only run during such a call."""
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        x = np.tile(bursts(1), 16)
        for call in regions, nsr.spans, lambda x: nsr.trim(x, RATE), nsr.Detector(RATE).feed:
            gate = threading.Lock()
            gate.acquire()
            other = threading.Thread(target=gate.acquire)
            other.start()
            gate.release()
            self.assertTrue(any(call(x) is not None and gate.locked() for _ in range(5000)))
            other.join()

    def test_threads(self):
        clips = [bursts(seed) for seed in range(8)] * 20
        with ThreadPoolExecutor(20) as pool:
            found = [pairs.tolist() for pairs in pool.map(regions, clips)]
        self.assertEqual(found, [expected(clip) for clip in clips[:8]] * 20)

    def test_forked_workers_after_use_in_the_parent(self):
        batch = stereo().T.copy()
        wanted = with_threads(batch)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            self.assertEqual(pool.map_async(with_threads, [batch] * 4).get(120), [wanted] * 4)


def with_threads(batch):
    found = regions(batch, batch=True, threads=2)
    return [pairs.tolist() for pairs in found], nsr.spans(batch, threads=2).tolist()


if __name__ == "__main__":
    unittest.main()
