# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's gst-nsr commands work as written, and it names every option."""

import os
import re
from pathlib import Path

from support import ROOT, ToolCase, commands, encode, files, write_wav

INPUT = r"(?<!-o )(?<!\S)[\w/*-]+\.(?:wav|flac|mp3|m4a|ogg|opus|aiff|mkv|mp4)\b"
PICTURE = ["-f", "lavfi", "-i", "color=s=64x36:d=4", "-c:v", "mpeg4"]
SLURM = {"SLURM_ARRAY_TASK_ID": "1", "SLURM_CPUS_PER_TASK": "2"}
# Version 0.1 documented these, so scripts hold them.
RELEASED = [
    "gst-nsr squash --min-silence=1 --pad-after=400ms lecture.mp3 -o short.opus",
    "gst-nsr split --auto-threshold --max-region=30 meeting.wav -o piece.wav",
    "gst-nsr split talk.wav --auto-threshold --max-region=30s -o utterance.flac",
    "gst-nsr plot talk.wav --auto-threshold -o talk.png",
    "gst-nsr trim recordings/*.wav -o trimmed",
]


def make_inputs(command):
    for pattern in re.findall(INPUT, command):
        for name in {pattern.replace("*", "a"), pattern.replace("*", "b")}:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            encode(name, *PICTURE * name.endswith((".mkv", ".mp4")))
    if re.search(r"corpus|list\.txt", command):
        Path("corpus/speaker").mkdir(parents=True, exist_ok=True)
        names = [write_wav(f"corpus/speaker/{number:03}.wav") for number in range(16)]
        Path("list.txt").write_text("\n".join(names))


class Manual(ToolCase):
    def run_as_written(self, command):
        make_inputs(command)
        inputs = files()
        # The README may call the tool where it is built.
        command = re.sub(r"\S*build/tools/", "", command)
        env = os.environ | SLURM | {"HOME": str(Path.cwd())}
        result = self.execute("bash", "-o", "pipefail", "-c", command, env=env)
        self.assertEqual(result.err, "")
        outputs = [Path(name).read_bytes() for name in files() if name not in inputs]
        self.assertTrue(all(outputs or [result.out]))

    def test_commands(self):
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        found = [command for page in pages for command in commands(page.read_text(), "gst-nsr")]
        self.assertTrue(found)
        examples = re.findall(r"^  (gst-nsr [a-z].*)", self.nsr("--help").out, re.MULTILINE)
        self.assertTrue(examples)
        for command in sorted({*found, *examples, *RELEASED}):
            # The speech detector's model is no part of the project.
            if re.search("gst-nsr [a-z-]", command) and "--detector=speech" not in command:
                with self.subTest(command):
                    super().setUp()
                    self.run_as_written(command)

    def test_man_page_names_every_option(self):
        page = (ROOT / "tools/gst-nsr.1").read_text().replace("\\-", "-")
        self.assertEqual(
            set(re.findall(r"--[a-z][a-z-]*", page)),
            set(re.findall(r"--[a-z][a-z-]*", self.nsr("--help").out)),
        )
