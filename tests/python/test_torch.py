# SPDX-License-Identifier: LGPL-2.1-or-later
"""PyTorch on the CPU."""

import unittest
from unittest import mock

from support import RATE, TestCase, bursts, need_module, np, to_s16

import nsr

torch = need_module("torch")
STEREO = np.stack([bursts(1), bursts(2)])


class Clips(torch.utils.data.Dataset):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        x = torch.from_numpy(bursts(index))
        return nsr.trim(x, RATE), nsr.regions(x, RATE), nsr.spans(torch.stack([x, x]), threads=2)


class Torch(TestCase):
    def test_tensors(self):
        for x in STEREO, STEREO.T, STEREO[:, ::2], to_s16(STEREO), np.float16(STEREO):
            self.assert_pairs(nsr.regions(torch.from_numpy(x), RATE), nsr.regions(x, RATE))
        for dtype in torch.int32, torch.int64:
            found = nsr.spans(torch.from_numpy(STEREO), torch.tensor([30000, 5], dtype=dtype))
            self.assert_pairs(found, nsr.spans(STEREO, [30000, 5]))

    def test_trim_is_a_view_that_keeps_the_gradient(self):
        x = torch.tensor(STEREO, requires_grad=True)
        start, end = nsr.regions(STEREO, RATE).flat[[0, -1]]
        trimmed = nsr.trim(x, RATE)
        self.assertEqual(trimmed.data_ptr(), x[:, start:].data_ptr())
        trimmed.sum().backward()
        self.assertEqual(x.grad.sum(), 2 * (end - start))

    def test_versions_without_the_table_of_c_functions(self):
        with mock.patch.object(torch.Tensor, "__dlpack_c_exchange_api__", None, create=True):
            self.test_tensors()
            self.test_trim_is_a_view_that_keeps_the_gradient()

    def test_other_types_are_refused_by_name(self):
        for dtype in torch.bfloat16, torch.int64, torch.bool:
            with self.assertRaisesRegex(TypeError, f"not {dtype}"):
                nsr.regions(torch.zeros(1000, dtype=dtype), RATE)

    def test_data_loader_workers(self):
        expected = [[part.tolist() for part in Clips()[i]] for i in range(4)]
        for context in "fork", "spawn":
            loader = torch.utils.data.DataLoader(
                Clips(), batch_size=None, num_workers=2, multiprocessing_context=context
            )
            self.assertEqual([[part.tolist() for part in item] for item in loader], expected)


if __name__ == "__main__":
    unittest.main()
