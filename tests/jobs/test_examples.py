# SPDX-License-Identifier: LGPL-2.1-or-later
"""The programs in examples/. Meson puts the compiled ones on PATH."""

import json
import os
import re
from array import array
from pathlib import Path

from pipelines import PATIENCE, cut, padded, recording, samples_of, stereo
from support import RATE, ROOT, FolderCase, write_wav

SECONDS = 6
SOUNDS = [(1, 2), (4, 4.5)]
AUDIO = recording(SECONDS, SOUNDS, hiss=0)
REGIONS = padded(SOUNDS, SECONDS)


class Examples(FolderCase):
    def test_utterances(self):
        expected = [
            f"utterance {index} at {start / RATE:.3f} s: {end - start} frames,"
            f" peak {max(map(abs, AUDIO[start:end]))}"
            for index, (start, end) in enumerate(REGIONS)
        ]
        opposite = stereo(AUDIO, array("h", (-sample for sample in AUDIO)))
        names = [write_wav("a ! b.wav", AUDIO.tobytes()), write_wav("c.wav", opposite.tobytes(), 2)]
        for program in ["nsr-utterances", ROOT / "examples/nsr-utterances.py"]:
            with self.subTest(program):
                for name in names:
                    self.assertEqual(self.execute(program, name).out.splitlines(), expected)
                self.assertIn("not found", self.execute(program, "missing.wav", status=1).err)

    def test_cue_points(self):
        program = "nsr-cue-points"
        for audio, regions in [(AUDIO, REGIONS), (recording(1, [], hiss=0), [])]:
            Path("out.wav").unlink(missing_ok=True)
            self.execute(program, write_wav("in.wav", audio.tobytes()), "out.wav")
            self.assert_same_audio(samples_of("out.wav"), audio)
            found = json.loads(
                self.execute("ffprobe", "-of", "json", "-show_chapters", "out.wav").out
            )
            starts = [chapter["start"] for chapter in found["chapters"]]
            self.assertEqual(starts, [start for start, _ in regions])
        self.assertIn("must not exist", self.execute(program, "in.wav", "in.wav", status=2).err)

    def test_dead_air(self):
        write_wav("feed.wav", AUDIO.tobytes())
        source = "filesrc location=feed.wav ! wavparse"
        self.assertEqual(
            self.execute("nsr-dead-air", "1.8", source).out.splitlines(),
            ["dead air since 2.0 s", "sound is back at 4.0 s", "the feed has ended"],
        )

    def play(self, name, typed=b"", **options):
        env = os.environ | {"GST_PLUGIN_FEATURE_RANK": "testspeaker:MAX"}
        return self.execute("nsr-player", name, input=typed, env=env, timeout=PATIENCE, **options)

    def test_player_skips_pauses(self):
        saved = SECONDS - len(cut(AUDIO, REGIONS)) / RATE
        result = self.play(write_wav("a b.wav", AUDIO.tobytes()))
        self.assertRegex(result.out, rf"\Aat [\d.]+ of {SECONDS}.0 s, {saved:.1f} s saved\n\Z")
        self.assertIn("not found", self.play("missing.wav", status=1).err)

    def test_player_obeys_commands(self):
        name = write_wav("long.wav", recording(1, [(0, 1)]).tobytes() * 900)
        result = self.play(name, b"pass\nseek 300\nrate 2\nrate 0\ndance\nquit\n")
        positions = [float(time) for time in re.findall(r"at (\S+) of 900.0 s", result.out)]
        self.assertEqual([position >= 299 for position in positions], [False, True, True, True])
        self.assertEqual(result.err, "cannot rate 0\ncannot dance\n")
