# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the extension needs from an array library, and DLPack does not give it.

Nothing here imports PyTorch or CuPy: whoever has one of their arrays has done so.
"""

import sys
from typing import Any

import numpy

# For DLPack's kinds of GPU memory (CUDA, ROCm, CUDA managed), its number for the default stream.
_DEFAULT_STREAMS = {2: 1, 10: 0, 13: 1}
_NO_SYNCHRONISATION = -1


def _torch_of(x: object) -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and isinstance(x, torch.Tensor) else None


def _cupy_of(x: object) -> Any:
    cupy = sys.modules.get("cupy")
    return cupy if cupy and isinstance(x, cupy.ndarray) else None


def _on_gpu(x: Any) -> bool:
    return hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] in _DEFAULT_STREAMS


def export(x: Any) -> tuple[object, int]:
    """A DLPack capsule of x, and the stream on which x is ready: 0 for the default one."""
    if torch := _torch_of(x):
        stream = torch.cuda.current_stream(x.device).cuda_stream if x.is_cuda else 0
        return torch.utils.dlpack.to_dlpack(x.detach()), stream
    if cupy := _cupy_of(x):
        stream = cupy.cuda.get_current_stream(x.device.id).ptr
        return x.__dlpack__(stream=_NO_SYNCHRONISATION), stream
    if not hasattr(x, "__dlpack__"):
        raise TypeError(
            "The audio must be an array, with the buffer protocol or DLPack, "
            f"not {type(x).__name__}"
        )
    stream = _DEFAULT_STREAMS.get(x.__dlpack_device__()[0])
    try:
        return x.__dlpack__(stream=stream, max_version=(1, 0)), 0
    except TypeError:  # The protocol's way to find a library from before DLPack 1.0.
        return x.__dlpack__(stream=stream), 0


def element_type(x: Any) -> object:
    """The type of x's elements, for a message."""
    if hasattr(x, "dtype"):
        return x.dtype
    return "this array's" if hasattr(x, "__dlpack__") else f"the format {memoryview(x).format!r}"


def to_host(x: Any) -> Any:
    """x as a NumPy array, which is a copy if x is on a GPU."""
    if _torch_of(x):
        return x.detach().cpu().numpy()
    if _cupy_of(x):
        return x.get()
    if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
        options: dict[str, Any] = {"device": "cpu"} if _on_gpu(x) else {}
        return numpy.from_dlpack(x, **options)
    return numpy.asarray(x)


def contiguous(x: Any) -> Any:
    """A copy of x in row-major order, on x's device. x itself if there is no way to make one."""
    if _torch_of(x):
        return x.detach().contiguous()
    if cupy := _cupy_of(x):
        with x.device:
            return cupy.ascontiguousarray(x)
    if isinstance(x, numpy.ndarray) or not _on_gpu(x):
        return numpy.ascontiguousarray(to_host(x))
    return x


def to_lengths(lengths: Any) -> Any:
    """The lengths of clips as a NumPy array of int64."""
    array = to_host(lengths)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise TypeError(
            "lengths must be a whole number of frames for each clip, "
            f"not {array.dtype} in the shape {array.shape}"
        )
    return array.astype(numpy.int64, copy=False)


def new_pairs(x: Any, count: int) -> tuple[Any, int] | None:
    """An array of count x 2 int64 on x's GPU, and its address; if x's library has a stream."""
    if torch := _torch_of(x):
        pairs = x.new_empty(count, 2, dtype=torch.int64)
        return pairs, pairs.data_ptr()
    if cupy := _cupy_of(x):
        with x.device:
            pairs = cupy.ndarray((count, 2), cupy.int64)
        return pairs, pairs.data.ptr
    return None


def put_beside(x: Any, array: Any) -> Any:
    """A NumPy array on x's device, if x's library follows the array API standard as JAX does."""
    if hasattr(x, "__array_namespace__"):
        return x.__array_namespace__().asarray(array, device=x.device)
    return array
