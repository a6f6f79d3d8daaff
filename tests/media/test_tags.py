# SPDX-License-Identifier: LGPL-2.1-or-later
"""Tags, cover art, chapters and time references on their way to each format."""

import json
import subprocess
from pathlib import Path

from sounds import COVER
from support import EXACT, ToolCase, encode, ffmpeg

TAGGED = ["out.flac", "out.opus", "out.ogg", "out.mp3", "out.m4a", "out.aiff"]
TAGS = {"title": "Söng; =x", "artist": "音", "speaker_id": "42", "label": "two\nlines"}


def read(path, *options):
    command = ["ffprobe", "-v", "error", "-of", "json", *options, path]
    return json.loads(subprocess.check_output(command))


def tags(path):
    found = read(path, "-show_format", "-show_streams")
    both = found["streams"][0].get("tags", {}) | found["format"].get("tags", {})
    return {name.lower(): value for name, value in both.items()}


def chapters(path):
    found = read(path, "-show_chapters")["chapters"]
    return [(round(float(each["start_time"]), 3), each["tags"]["title"]) for each in found]


def picture(path):
    return ffmpeg("-i", path, "-map", "0:v", "-c", "copy", "-f", "image2pipe", "-")


class Tags(ToolCase):
    def test_tags_and_cover_go_through_every_format(self):
        metadata = [word for tag in TAGS.items() for word in ["-metadata", "=".join(tag)]]
        source = encode("a.flac", *COVER, *metadata)
        cover = picture(source)
        for output in TAGGED:
            with self.subTest(output):
                self.nsr("trim", source, "-o", output)
                self.assertLessEqual(TAGS.items(), tags(output).items())
                self.assertEqual(picture(output), cover)
                source = output
        self.nsr("trim", source, "-o", "out.wav")
        self.assertEqual(tags("out.wav")["title"], TAGS["title"])

    def test_tags_of_the_old_file_are_left_behind(self):
        self.nsr(
            "trim",
            encode("a.mka", "-metadata", "title=T"),
            encode("b.m4a"),
            "-o",
            "out/",
            "--format=flac",
        )
        self.assertEqual(set(tags("out/a.flac")) | set(tags("out/b.flac")), {"title", "encoder"})

    def test_time_reference_moves(self):
        fields = {
            "description": "take 3",
            "originator": "Recorder",
            "origination_date": "2020-01-02",
        }
        fields |= {"origination_time": "03:04:05", "time_reference": "480000"}
        metadata = [word for field in fields.items() for word in ["-metadata", "=".join(field)]]
        source = encode("a.wav", "-write_bext", "1", *metadata)
        self.nsr("split", *EXACT, source, "-o", "out.wav")
        for piece, reference in [("out-000.wav", "488000"), ("out-001.wav", "516000")]:
            self.assertEqual(tags(piece), tags(source) | {"time_reference": reference})
        self.nsr("trim", *EXACT, "--rate=48000", source, "-o", "out.wav")
        self.assertEqual(tags("out.wav")["time_reference"], str(3 * 488000))


class Chapters(ToolCase):
    def setUp(self):
        super().setUp()
        # The sound is from 0.5 to 1 s, and from 2.25 to 3 s.
        marks = [(0, 400, "lead"), (400, 1200, "one"), (1200, 2000, "pause")]
        marks += [(2000, 2600, "two"), (2600, 4000, "three")]
        chapter = "[CHAPTER]\nTIMEBASE=1/1000\nSTART={}\nEND={}\ntitle={}\n"
        Path("marks").write_text(";FFMETADATA1\n" + "".join(chapter.format(*m) for m in marks))
        encode("a.mka", "-i", "marks", "-c", "flac")

    def test_squash(self):
        for output in [*TAGGED, "out.wav"]:
            with self.subTest(output):
                self.nsr("squash", *EXACT, "a.mka", "-o", output)
                self.assertEqual(chapters(output), [(0, "one"), (0.5, "two"), (0.85, "three")])

    def test_cue_points_of_a_wav(self):
        self.nsr("trim", *EXACT, "a.mka", "-o", "marked.wav")
        self.nsr("squash", *EXACT, "marked.wav", "-o", "out.wav")
        self.assertEqual(chapters("out.wav"), [(0, "one"), (0.5, "two"), (0.85, "three")])
        riff = Path("out.wav").read_bytes()
        self.assertEqual(int.from_bytes(riff[4:8], "little") + 8, len(riff))

    def test_trim_of_a_pipe(self):
        self.nsr("trim", *EXACT, "-", "-o", "out.opus", input=Path("a.mka").read_bytes())
        expected = [(0, "one"), (0.7, "pause"), (1.5, "two"), (2.1, "three")]
        self.assertEqual(chapters("out.opus"), expected)

    def test_split(self):
        self.nsr("split", *EXACT, "a.mka", "-o", "out.mp3")
        self.assertEqual(chapters("out-000.mp3"), [(0, "one")])
        self.assertEqual(chapters("out-001.mp3"), [(0, "two"), (0.35, "three")])
