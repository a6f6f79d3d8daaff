# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's recipes, test audio of any shape, and a test case that runs pipelines."""

import array
import random
import re
import shlex
import time
from pathlib import Path

import gi
from support import RATE, ROOT, FolderCase, commands, ffmpeg

gi.require_version("Gst", "1.0")
gi.require_version("GstCheck", "1.0")
from gi.repository import Gst, GstCheck  # noqa: E402

Gst.init(None)

__all__ = ["Gst", "GstCheck"]

# In seconds. Only a test that fails waits this long.
PATIENCE = 60
MS = Gst.MSECOND
# 1.9 seconds in real time, with a tone of 100 ms that starts at 0 s and at 1 s.
MICROPHONE = (
    "audiotestsrc is-live=true wave=ticks freq=1000 sine-periods-per-tick=100 "
    f"samplesperbuffer=160 num-buffers=190 ! audio/x-raw,format=S16LE,channels=1,rate={RATE}"
)
CAPS = f"audio/x-raw,format=S16LE,layout=interleaved,channels=1,rate={RATE}"


def read_recipes():
    sections = (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:]
    return {section.partition("\n")[0]: commands(section, "gst-launch-1.0") for section in sections}


RECIPES = read_recipes()


def frames(seconds):
    return round(seconds * RATE)


def time_of(frame):
    return frame * Gst.SECOND // RATE


def noise(count, level, seed):
    """Samples of `level` to twice that, of either sign. None is zero, so a gap in them shows."""
    values = [*range(-2 * level, 1 - level), *range(level, 2 * level + 1)]
    second = array.array("h", random.Random(seed).choices(values, k=RATE + 1))
    return (second * (count // len(second) + 1))[:count]


def recording(seconds, sounds, hiss=8, seed=0):
    """Sound at -11 dB in `sounds`, which are pairs of seconds, and hiss at -68 dB around it."""
    count = frames(seconds)
    audio = noise(count, hiss, seed) if hiss else array.array("h", bytes(2 * count))
    for start, end in sounds:
        audio[frames(start) : frames(end)] = noise(frames(end) - frames(start), 6000, seed + start)
    return audio


def padded(sounds, seconds, before=0.2, after=0.25):
    """The regions of those sounds, in frames. A window of 20 ms reaches 319 frames beyond each."""
    return [
        (max(frames(start - before) - 319, 0), min(frames(end + after) + 319, frames(seconds)))
        for start, end in sounds
    ]


def cut(audio, regions):
    return sum((audio[start:end] for start, end in regions), array.array("h"))


def stereo(left, right):
    audio = left + right
    audio[::2], audio[1::2] = left, right
    return audio


def pcm(path):
    return ffmpeg("-i", path, "-f", "s16le", "-ar", str(RATE), "-")


def samples_of(path):
    return array.array("h", pcm(path))


def counts(field, text):
    """The values of a field in the messages that gst-launch has printed."""
    return [int(count) for count in re.findall(rf" {field}=\(guint64\)(\d+)", text)]


def contents(buffer):
    return buffer.extract_dup(0, buffer.get_size())


def samples_from(appsink):
    while sample := appsink.emit("try-pull-sample", PATIENCE * Gst.SECOND):
        yield sample


def buffers_from(appsink):
    return (sample.get_buffer().copy() for sample in samples_from(appsink))


def detector_in(pipeline):
    return pipeline.iterate_all_by_element_factory_name("nsrdetect").next().elem


def without_devices(command, source=MICROPHONE):
    return command.replace("autoaudiosrc", source).replace("autoaudiosink", "fakesink")


def on_buffers(pad, callback):
    """Calls back in the streaming thread, before each buffer passes the pad."""

    def probe(_pad, info):
        callback(info.get_buffer())
        return Gst.PadProbeReturn.OK

    pad.add_probe(Gst.PadProbeType.BUFFER, probe)


class Messages:
    """All that a pipeline posts, in order."""

    def __init__(self, pipeline):
        self.all = []
        bus = pipeline.get_bus()
        bus.enable_sync_message_emission()
        bus.connect("sync-message", lambda _bus, message: self.all.append(message.copy()))

    def of_type(self, kind):
        return [message for message in self.all if message.type == kind]

    def named(self, name):
        elements = self.of_type(Gst.MessageType.ELEMENT)
        return [message.get_structure() for message in elements if message.has_name(name)]

    def names(self):
        found = [message.get_structure() for message in self.of_type(Gst.MessageType.ELEMENT)]
        return [each.get_name() for each in found if each.get_name().startswith("nsr-")]

    def values(self, name, field):
        return [structure.get_value(field) for structure in self.named(name)]

    def regions(self):
        edges = (self.values("nsr-region", field) for field in ["start-frame", "end-frame"])
        return list(zip(*edges, strict=True))


class PipelineCase(FolderCase):
    def shell(self, command, source=MICROPHONE):
        script = without_devices(command, source)
        result = self.execute("bash", "-o", "pipefail", "-c", script, timeout=PATIENCE)
        self.assertEqual(result.err, "")
        return result.out

    def launch(self, command, source=MICROPHONE):
        """The pipeline of a command, or of a bare description, in this process."""
        line = without_devices(command, source).replace("$PWD", str(Path.cwd())).partition(" | ")[0]
        words = shlex.split(line.removeprefix("gst-launch-1.0"))
        pipeline = Gst.parse_launchv([word for word in words if not word.startswith("-")])
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        return pipeline

    def reach(self, pipeline, state):
        pipeline.set_state(state)
        self.assertEqual(pipeline.get_state(PATIENCE * Gst.SECOND).state, state)

    def wait_for(self, pipeline, kind=Gst.MessageType.EOS):
        kinds = kind | Gst.MessageType.EOS | Gst.MessageType.ERROR
        message = pipeline.get_bus().timed_pop_filtered(PATIENCE * Gst.SECOND, kinds)
        self.assertIsNotNone(message, "the pipeline hangs")
        self.assertEqual(
            message.type, kind, message.type == Gst.MessageType.ERROR and message.parse_error()
        )

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.002)

    def run_to_end(self, pipeline):
        messages = Messages(pipeline)
        pipeline.set_state(Gst.State.PLAYING)
        self.wait_for(pipeline)
        return messages

    def assert_faded(self, actual, audio, regions, fade):
        """`actual` is these regions of `audio`. At most `fade` frames beside each cut differ."""
        expected = cut(audio, regions)
        self.assertEqual(len(actual), len(expected))
        restored, position = actual[:], 0
        for start, end in regions:
            ramps = [position] * (start > 0) + [position + end - start - fade] * (end < len(audio))
            for ramp in (slice(first, first + fade) for first in ramps):
                pairs = zip(actual[ramp], expected[ramp], strict=True)
                self.assertTrue(all(abs(faded) <= abs(whole) for faded, whole in pairs), ramp)
                restored[ramp] = expected[ramp]
            position += end - start
        self.assert_same_audio(restored, expected)
