#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""nsr-utterances.py FILE: collects each utterance as 16 kHz mono, at most 30 s long."""

import sys
from collections.abc import Iterator

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def utterances(path: str) -> Iterator[tuple[int, float, bytes]]:
    """Yields the index, the start in seconds and the 16-bit samples of each utterance."""
    pipeline = Gst.parse_launch(
        "filesrc name=source ! decodebin ! audioconvert ! audioresample"
        " ! audio/x-raw,format=S16LE,channels=1,rate=16000"
        " ! nsrdetect action=drop max-region=30000000000"
        " ! appsink name=sink sync=false max-buffers=64"
    )
    pipeline.get_by_name("source").set_property("location", path)
    sink = pipeline.get_by_name("sink")
    samples = bytearray()
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            sample = sink.emit("try-pull-sample", 100 * Gst.MSECOND)
            if sample is None:
                if message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                    raise message.parse_error().gerror
                if sink.get_property("eos"):
                    return
                continue
            buffer = sample.get_buffer()
            if meta := buffer.get_custom_meta("GstNsrRegionMeta"):
                samples += buffer.extract_dup(0, buffer.get_size())
                field = meta.get_structure().get_value
                if field("last"):
                    yield field("index"), field("start") / Gst.SECOND, bytes(samples)
                    samples.clear()
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Gst.init(None)
    for index, start, samples in utterances(sys.argv[1]):
        print(f"utterance {index} at {start:.3f} s: {len(samples) // 2} frames")
