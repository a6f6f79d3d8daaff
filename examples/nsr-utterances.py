#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""nsr-utterances.py FILE: collects each utterance as 16 kHz mono, at most 30 s long."""

import operator
import sys
from array import array
from collections.abc import Iterator

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def mix_to_mono(stereo: bytearray) -> bytes:
    """Channels in opposite phase would cancel, so one of them is turned over."""
    samples = array("h", stereo)
    left, right = samples[::2], samples[1::2]
    mix = operator.sub if sum(map(operator.mul, left, right)) < 0 else operator.add
    return array("h", (both // 2 for both in map(mix, left, right))).tobytes()


def utterances(path: str) -> Iterator[tuple[int, float, bytes]]:
    """Yields the index, the start in seconds and the 16-bit samples of each utterance."""
    # The mix to mono comes after detection, where it cannot hide a sound. The rate is changed
    # before, since a resampler would move the edges that the meta marks.
    pipeline = Gst.parse_launch(
        "filesrc name=source ! decodebin ! audioconvert ! audioresample ! audio/x-raw,rate=16000"
        " ! nsrdetect action=drop max-region=30000000000"
        " ! audioconvert ! audio/x-raw,format=S16LE,channels=2"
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
                    yield field("index"), field("start") / Gst.SECOND, mix_to_mono(samples)
                    samples.clear()
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Gst.init(None)
    for index, start, samples in utterances(sys.argv[1]):
        peak = max(abs(sample) for sample in array("h", samples))
        print(f"utterance {index} at {start:.3f} s: {len(samples) // 2} frames, peak {peak}")
