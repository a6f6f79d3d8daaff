# SPDX-License-Identifier: LGPL-2.1-or-later
"""PyTorch, CuPy and JAX on a real GPU."""

import importlib.util
import os
import unittest
from unittest import mock

from support import (
    RATE,
    TONE_MODEL,
    TestCase,
    bursts,
    need_module,
    noise_then_tone,
    np,
    skip_file,
    to_s16,
)

import nsr

torch = need_module("torch")
if not torch.cuda.is_available():
    skip_file("PyTorch sees no GPU")
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

BATCH = np.stack([np.stack([bursts(seed), bursts(seed + 9)]) for seed in range(4)])
MONO = BATCH[:, 0].copy()
LENGTHS = [64000, 0, 1, 30001]
SETTINGS = {}, {"threshold": -40, "max_region": 0.4}, {"reference": "peak"}, {"highpass": 80}
SPANS = nsr.spans(MONO, threshold=-20)
A_WHILE = 400_000_000  # cycles of the GPU's clock


class Library:
    """What holds for every library. A subclass moves arrays to and from the GPU."""

    def test_results_are_those_of_the_cpu(self):
        for x in MONO, to_s16(MONO), np.float16(MONO), BATCH, BATCH.transpose(0, 2, 1).copy():
            on_gpu = self.upload(x)
            for lengths in None, LENGTHS, self.upload(np.int32(LENGTHS)):
                on_host = None if lengths is None else LENGTHS
                spans = nsr.spans(on_gpu, lengths, threshold=-20)
                self.assertEqual((type(spans), spans.device), (type(on_gpu), on_gpu.device))
                self.assertEqual(spans.tolist(), nsr.spans(x, on_host, threshold=-20).tolist())
                for settings in SETTINGS:
                    found = nsr.regions(on_gpu, RATE, batch=True, lengths=lengths, **settings)
                    expected = nsr.regions(x, RATE, batch=True, lengths=on_host, **settings)
                    self.assertEqual([r.tolist() for r in found], [r.tolist() for r in expected])

    @unittest.skipUnless(TONE_MODEL, "this build has no speech detector")
    def test_speech(self):
        x = noise_then_tone()
        found = nsr.regions(self.upload(x), RATE, detector="speech", model=TONE_MODEL)
        self.assert_pairs(found, nsr.regions(x, RATE, detector="speech", model=TONE_MODEL))

    def test_views(self):
        for index in np.s_[:, 0, 101:-7], np.s_[:, :, 101:-7], np.s_[::2, :, ::3]:
            found = nsr.spans(self.upload(BATCH)[index], threshold=-20)
            self.assertEqual(found.tolist(), nsr.spans(BATCH[index], threshold=-20).tolist())

    def test_trim_and_detector(self):
        x = self.upload(BATCH[1])
        trimmed = nsr.trim(x, RATE)
        self.assertEqual(trimmed.device, x.device)
        self.assertEqual(trimmed.tolist(), nsr.trim(BATCH[1], RATE).tolist())
        detector = nsr.Detector(RATE)
        found = np.concatenate([detector.feed(x), detector.drain()])
        self.assert_pairs(found, nsr.regions(BATCH[1], RATE))


class OnGpu(torch.utils.data.Dataset):
    def __len__(self):
        return 1

    def __getitem__(self, index):
        return nsr.spans(torch.from_numpy(MONO).cuda(), threshold=-20).cpu()


class Torch(Library, TestCase):
    def upload(self, x):
        return torch.from_numpy(x).cuda()

    def test_in_order_with_the_current_stream(self):
        source = self.upload(MONO)
        for stream in torch.cuda.Stream(), torch.cuda.default_stream():
            with torch.cuda.stream(stream):
                x, y = torch.zeros_like(source), torch.zeros_like(source)
                # A first call waits, as it allocates memory and loads kernels.
                nsr.spans(x, threshold=-20) + 1
                nsr.regions(y, RATE, batch=True)
                torch.cuda._sleep(A_WHILE)
                spans = nsr.spans(x.copy_(source), threshold=-20) + 1
                self.assertFalse(stream.query())
                found = nsr.regions(y.copy_(source), RATE, batch=True)
                self.assertEqual((spans - 1).tolist(), SPANS.tolist())
                self.assert_pairs(found[0], nsr.regions(MONO[0], RATE))

    def test_versions_without_the_table_of_c_functions(self):
        with mock.patch.object(torch.Tensor, "__dlpack_c_exchange_api__", None, create=True):
            self.test_in_order_with_the_current_stream()

    def test_pinned_memory_is_host_memory(self):
        self.assert_pairs(nsr.spans(torch.from_numpy(MONO).pin_memory(), threshold=-20), SPANS)

    def test_a_spawned_worker(self):
        loader = torch.utils.data.DataLoader(
            OnGpu(), batch_size=None, num_workers=1, multiprocessing_context="spawn"
        )
        self.assertEqual([spans.tolist() for spans in loader], [SPANS.tolist()])

    def test_forked_workers_of_a_parent_that_used_the_gpu(self):
        nsr.spans(self.upload(MONO), threshold=-20)
        loader = torch.utils.data.DataLoader(
            [MONO] * 2,
            batch_size=None,
            collate_fn=lambda x: nsr.spans(x, threshold=-20),
            num_workers=2,
            multiprocessing_context="fork",
        )
        self.assertEqual([spans.tolist() for spans in loader], [SPANS.tolist()] * 2)


@unittest.skipUnless(importlib.util.find_spec("cupy"), "CuPy is not installed")
class CuPy(Library, TestCase):
    def upload(self, x):
        return need_module("cupy").asarray(x)

    def test_in_order_with_the_current_stream(self):
        source = self.upload(MONO)
        with need_module("cupy").cuda.Stream(non_blocking=True) as stream:
            x = self.upload(MONO * 0)
            nsr.spans(x, threshold=-20).get()
            with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
                torch.cuda._sleep(A_WHILE)
            x.data.copy_from_device_async(source.data, x.nbytes, stream)
            spans = nsr.spans(x, threshold=-20)
            self.assertFalse(stream.done)
            self.assertEqual(spans.tolist(), SPANS.tolist())


@unittest.skipUnless(importlib.util.find_spec("jax"), "JAX is not installed")
class Jax(Library, TestCase):
    def upload(self, x):
        return need_module("jax").device_put(x)

    def test_after_the_work_that_produces_the_array(self):
        jax = need_module("jax")
        slow = jax.jit(lambda x, m: x * ((m @ m @ m @ m).min() > 0))
        square = jax.numpy.ones((8192, 8192))
        nsr.spans(slow(self.upload(MONO * 0), square), threshold=-20)
        x = slow(self.upload(MONO), square)
        self.assertFalse(x.is_ready())
        self.assertEqual(nsr.spans(x, threshold=-20).tolist(), SPANS.tolist())

    def test_on_the_cpu(self):
        jax = need_module("jax")
        x = jax.device_put(MONO, jax.devices("cpu")[0])
        self.assert_pairs(nsr.spans(x, threshold=-20), SPANS)
        self.assertEqual(nsr.trim(x[1], RATE).tolist(), nsr.trim(MONO[1], RATE).tolist())


if __name__ == "__main__":
    unittest.main()
