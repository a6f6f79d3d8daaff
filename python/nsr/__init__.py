# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds the non-silent regions of audio in NumPy, PyTorch, CuPy and JAX arrays."""

from ._nsr import Detector, Event, GpuError, ModelError, __version__, regions, spans, trim

__all__ = ["Detector", "Event", "GpuError", "ModelError", "__version__", "regions", "spans", "trim"]
