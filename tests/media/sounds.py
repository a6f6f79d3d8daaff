# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests of reading and writing share."""

import array
import shlex

from support import EXACT, decode, ffmpeg

# With these options every sample that is kept stays as it was.
UNFADED = [*EXACT, "--fade-time=0"]
# With these, all of an input that has any sound is one region.
WHOLE = ["--threshold=-300", "--pad-before=1h", "--pad-after=1h"]

VIDEO = ["-f", "lavfi", "-i", "testsrc=duration=4:size=64x48:rate=25"]
COVER = ["-f", "lavfi", "-i", "color=size=64x64:duration=0.04", "-c:v", "mjpeg"]
COVER += ["-disposition:v", "attached_pic", "-map", "0", "-map", "1"]


def make(source, options_by_name, *inputs):
    """Many files in one run of ffmpeg, which is slow to start."""
    outputs = [[*shlex.split(options), name] for name, options in options_by_name.items()]
    ffmpeg("-i", source, *inputs, *(word for output in outputs for word in output))


def floats(path):
    return array.array("d", decode(path))


def seconds(path):
    """The length of what ffmpeg decodes."""
    return len(ffmpeg("-i", path, "-ar", "8000", "-ac", "1", "-f", "u8", "-")) / 8000
