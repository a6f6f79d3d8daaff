# SPDX-License-Identifier: LGPL-2.1-or-later
from array import array
from collections.abc import Sequence
from os import PathLike
from typing import (
    Any,
    Literal,
    NamedTuple,
    Protocol,
    Self,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    final,
    overload,
    type_check_only,
)

import numpy
from _typeshed import ReadableBuffer
from numpy.typing import NDArray

__version__: str

@type_check_only
class _DLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...

_Array: TypeAlias = NDArray[Any] | ReadableBuffer | _DLPack
_Lengths: TypeAlias = _Array | Sequence[int]
_Pairs: TypeAlias = NDArray[numpy.int64]
_Backend: TypeAlias = Literal["auto", "cpu", "hip"]
_Clip = TypeVar("_Clip", bound=NDArray[Any] | _DLPack)

@type_check_only
class _Changeable(TypedDict, total=False):
    threshold: float | None
    auto_threshold: bool | None
    speech_threshold: float | None
    min_silence: float | None
    min_sound: float | None
    pad_before: float | None
    pad_after: float | None
    max_region: float | None
    min_region: float | None
    keep_apart: bool | None

@type_check_only
class _Settings(_Changeable, total=False):
    reference: Literal["full-scale", "peak"] | None
    window_time: float | None
    window_length: int | None
    channel: int | None
    highpass: float | None
    detector: Literal["level", "speech"] | None
    model: str | bytes | PathLike[str] | PathLike[bytes] | None
    channels_first: bool | None
    backend: _Backend | None
    device_id: int | None

class GpuError(RuntimeError): ...
class ModelError(RuntimeError): ...

@overload
def regions(
    x: _Array,
    rate: float,
    *,
    batch: Literal[False] | None = None,
    lengths: None = None,
    threads: int | None = ...,
    **settings: Unpack[_Settings],
) -> _Pairs: ...
@overload
def regions(
    x: _Array,
    rate: float,
    *,
    batch: Literal[True],
    lengths: _Lengths | None = None,
    threads: int | None = ...,
    **settings: Unpack[_Settings],
) -> list[_Pairs]: ...
@overload
def regions(
    x: _Array,
    rate: float,
    *,
    lengths: _Lengths,
    threads: int | None = ...,
    **settings: Unpack[_Settings],
) -> list[_Pairs]: ...
@overload
def trim(x: _Clip, rate: float, **settings: Unpack[_Settings]) -> _Clip: ...
@overload
def trim(x: array[Any] | memoryview, rate: float, **settings: Unpack[_Settings]) -> memoryview: ...

# The result's type depends on the device that the batch is on.
def spans(
    batch: _Array,
    lengths: _Lengths | None = None,
    *,
    threshold: float | None = -60.0,
    window_length: int | None = 2048,
    reference_power: float | None = None,
    channels_first: bool | None = None,
    backend: _Backend | None = "auto",
    device_id: int | None = None,
    threads: int | None = 1,
) -> Any: ...

class Event(NamedTuple):
    kind: Literal["start", "region", "alarm"]
    start: int
    end: int | None
    level: float

@final
class Detector:
    def __new__(
        cls,
        rate: float,
        *,
        alarm_time: float | None = ...,
        batch_time: float | None = ...,
        live: bool | None = ...,
        **settings: Unpack[_Settings],
    ) -> Self: ...
    def feed(self, piece: _Array, /) -> _Pairs: ...
    def drain(self) -> _Pairs: ...
    def reset(self) -> None: ...
    def update(
        self, *, alarm_time: float | None = ..., **settings: Unpack[_Changeable]
    ) -> None: ...
    @property
    def events(self) -> tuple[Event, ...]: ...
    @property
    def decided(self) -> int: ...
    @property
    def delay(self) -> int | None: ...
    @property
    def threshold(self) -> float: ...
