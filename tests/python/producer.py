# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrays that offer DLPack and nothing else, in each of its three forms, on any kind of device."""

import ctypes as c

CPU, CUDA, METAL, ROCM = 1, 2, 8, 10

Deleter = c.CFUNCTYPE(None, c.c_void_p)
Export = c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(c.c_void_p))
CurrentStream = c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))
new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class Managed(c.Structure):
    _fields_ = (("tensor", Tensor), ("context", c.c_void_p), ("deleter", Deleter))


class Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    )


class Exchange(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("older", c.c_void_p),
        ("allocate", c.c_void_p),
        ("export", Export),
        ("to_object", c.c_void_p),
        ("describe", c.c_void_p),
        ("current_stream", CurrentStream),
    )


class OldArray:
    """From before DLPack 1.0. It is laid out like the NumPy array `like`, at `address`."""

    def __init__(self, like, address=None, device=(CPU, 0)):
        self.like, self.place = like, device
        self.address = address or like.ctypes.data
        axes = c.c_int64 * like.ndim
        self.tensor = Tensor(
            self.address - 64,
            device,
            like.ndim,
            "iuf".index(like.dtype.kind),
            8 * like.itemsize,
            1,
            axes(*like.shape),
            None if like.flags.c_contiguous else axes(*(s // like.itemsize for s in like.strides)),
            64,
        )
        self.managed = Managed(self.tensor)
        self.lent = 0
        self.versioned = Versioned((1, 3), None, Deleter(self.take_back), 1, self.tensor)

    def take_back(self, _):
        self.lent -= 1

    def make_ready(self, stream):
        assert stream is None

    def __dlpack_device__(self):
        return self.place

    def __dlpack__(self, stream=None):
        self.make_ready(stream)
        return new_capsule(c.addressof(self.managed), b"dltensor", None)


class Array(OldArray):
    def __dlpack__(self, stream=None, max_version=None):
        if not max_version:
            return super().__dlpack__(stream)
        self.make_ready(stream)
        return new_capsule(c.addressof(self.versioned), b"dltensor_versioned", None)


def export(array, out):
    array.lent += 1
    out[0] = c.addressof(array.versioned)
    return 0


def current_stream(device_type, device_id, out):
    out[0] = ExchangeArray.stream
    return 0


class ExchangeArray(OldArray):
    """Offers the table of C functions, as PyTorch does."""

    stream = None
    table = Exchange((1, 3), export=Export(export), current_stream=CurrentStream(current_stream))
    name = b"dlpack_exchange_api"  # The capsule only points to it.
    __dlpack_c_exchange_api__ = new_capsule(c.addressof(table), name, None)
    __dlpack__ = None
