# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays on the stand-in GPU. Its streams work only when something waits for them, so an array
holds garbage for whoever reads it on the wrong stream."""

import contextlib
import ctypes as c
import sys
import types
import unittest
from unittest import mock

import producer
from support import RATE, TestCase, bursts, np

import nsr

HIP = c.CDLL("libamdhip64.so.7")
DEVICE = 1
BATCH = np.stack([np.stack([bursts(seed, 1.5), bursts(seed + 9, 1.5)]) for seed in range(3)])
LENGTHS = [24000, 0, 12345]


def call(name, *arguments):
    assert getattr(HIP, name)(*arguments) == 0


def create(name, *arguments):
    handle = c.c_void_p()
    call(name, c.byref(handle), *arguments)
    return handle


call("hipSetDevice", DEVICE)
STREAM = create("hipStreamCreateWithFlags", 1)


def allocate(size):
    return create("hipMalloc", c.c_size_t(size))


def upload(form, x):
    """An array whose contents are queued on STREAM."""
    x = np.ascontiguousarray(x)
    staged, memory, size = allocate(x.nbytes), allocate(x.nbytes), c.c_size_t(x.nbytes)
    c.memmove(staged, x.ctypes.data, x.nbytes)
    call("hipMemcpyDtoDAsync", memory, staged, size, STREAM)
    return form(x, memory.value, (producer.ROCM, DEVICE))


def peek(array):
    """What is in GPU memory now."""
    data = c.string_at(array.address, array.like.nbytes)
    return np.frombuffer(data, array.like.dtype).reshape(array.like.shape)


class Streamless(producer.Array):
    """Like JAX's: it makes the reader's stream wait."""

    def make_ready(self, stream):
        assert stream == 0
        event = create("hipEventCreateWithFlags", 2)
        call("hipEventRecord", event, STREAM)
        call("hipStreamWaitEvent", None, event, 0)
        call("hipEventDestroy", event)


class Device(contextlib.nullcontext):
    id = DEVICE


class CuPyArray(producer.OldArray):
    device = Device()

    def __init__(self, *arguments):
        if len(arguments) == 2:
            like = np.empty(*arguments)
            arguments = like, allocate(like.nbytes).value, (producer.ROCM, DEVICE)
        super().__init__(*arguments)
        self.data = types.SimpleNamespace(ptr=self.address)

    def make_ready(self, stream):
        assert stream == -1

    def get(self):
        call("hipStreamSynchronize", STREAM)
        return peek(self)


CUPY = types.SimpleNamespace(
    ndarray=CuPyArray,
    int64=np.int64,
    cuda=types.SimpleNamespace(
        get_current_stream=lambda _: types.SimpleNamespace(ptr=STREAM.value)
    ),
)
producer.ExchangeArray.stream = STREAM.value


class StandIn(TestCase):
    def setUp(self):
        self.enterContext(mock.patch.dict(sys.modules, cupy=CUPY))

    def test_regions_come_after_the_work_that_is_queued(self):
        for form in Streamless, producer.ExchangeArray, CuPyArray:
            for x, settings in (
                (BATCH[:, 0], {}),
                (BATCH, {"threshold": -40, "max_region": 0.4}),
                (BATCH.transpose(0, 2, 1), {"reference": "peak", "threshold": -20}),
            ):
                found = nsr.regions(upload(form, x), RATE, lengths=LENGTHS, **settings)
                expected = nsr.regions(x, RATE, lengths=LENGTHS, **settings)
                for pairs, wanted in zip(found, expected, strict=True):
                    self.assert_pairs(pairs, wanted)

    def test_spans_of_an_unknown_library_come_to_the_host(self):
        for form in Streamless, producer.ExchangeArray:
            found = nsr.spans(upload(form, BATCH), LENGTHS, threshold=-20)
            self.assert_pairs(found, nsr.spans(BATCH, LENGTHS, threshold=-20))

    def test_spans_stay_on_the_current_stream_without_a_wait(self):
        expected = nsr.spans(BATCH, threshold=-20)
        nsr.spans(upload(CuPyArray, BATCH), threshold=-20).get()
        found = nsr.spans(upload(CuPyArray, BATCH), threshold=-20)
        self.assertNotEqual(peek(found).tolist(), expected.tolist())
        self.assert_pairs(found.get(), expected)

    def test_lengths_and_pieces_are_fetched(self):
        found = nsr.spans(BATCH, upload(CuPyArray, np.array(LENGTHS)))
        self.assert_pairs(found, nsr.spans(BATCH, LENGTHS))
        detector = nsr.Detector(RATE)
        found = np.concatenate([detector.feed(upload(CuPyArray, BATCH[0])), detector.drain()])
        self.assert_pairs(found, nsr.regions(BATCH[0], RATE))

    def test_host_arrays_can_be_sent(self):
        view = BATCH[:, :, 100:]
        self.assert_pairs(nsr.spans(view, backend="hip", device_id=DEVICE), nsr.spans(view))
        self.assert_pairs(nsr.regions(view[2], RATE, backend="hip"), nsr.regions(view[2], RATE))

    def test_conflicts_are_refused(self):
        x = upload(Streamless, BATCH)
        with self.assertRaisesRegex(ValueError, "on GPU 1"):
            nsr.spans(x, device_id=0)
        with self.assertRaisesRegex(ValueError, "CPU backend"):
            nsr.regions(x, RATE, batch=True, backend="cpu")
        with self.assertRaisesRegex(ValueError, "contiguous"):
            nsr.spans(Streamless(x.like[:, :, ::2], x.address, x.place))


if __name__ == "__main__":
    unittest.main()
