# SPDX-License-Identifier: LGPL-2.1-or-later
"""What trim, squash and split keep: their passes, fades and pipes."""

import os
import signal
import subprocess
import time
from pathlib import Path

from sounds import floats, seconds
from support import (
    BURSTS,
    EXACT,
    FRAMES,
    ToolCase,
    decode,
    encode,
    files,
    samples,
    select,
    wav_header,
    write_wav,
)

ALL = (BURSTS[0][0], BURSTS[1][1])


class Trim(ToolCase):
    def test_clicks_at_the_ends_go(self):
        click = b"\0\x40\0\xc0"
        write_wav("a.wav", bytes(2000) + click + samples()[2004:-2004] + click + bytes(2000))
        options = [*EXACT, "--min-sound=100ms", "--min-silence=100ms", "a.wav"]
        self.assertEqual(self.regions(*options), BURSTS)
        self.assertIn("kept 2.50 of 4.00 s", self.nsr("trim", *options, "-o", "out.wav").out)
        self.assert_same_audio(decode("out.wav"), select(decode("in.wav"), [ALL]))

    def test_pauses_at_the_joins_of_a_chained_ogg_stay(self):
        links = [Path(encode("a.ogg", "-serial_offset", n)).read_bytes() for n in "12"]
        Path("chain.ogg").write_bytes(b"".join(links))
        rows = self.rows("chain.ogg")
        self.nsr("trim", "chain.ogg", "-o", "out.wav")
        self.assertAlmostEqual(seconds("out.wav"), (rows[3]["end"] - rows[0]["start"]) / 1e9, 3)

    def test_long_input_is_read_twice(self):
        write_wav("long.wav", samples() * 80)
        expected = (samples() * 80)[2 * ALL[0] : 2 * (79 * FRAMES + ALL[1])]
        for name in ["long.wav", "-"]:
            data = Path("long.wav").read_bytes()
            self.nsr("trim", *EXACT, "--reference=peak", name, "-fo", "out.wav", input=data)
            self.assertTrue(Path("out.wav").read_bytes().partition(b"data")[2][4:] == expected)
        nowhere = {"input": data, "env": os.environ | {"TMPDIR": "missing"}}
        self.assert_fails("copied to missing.*TMPDIR", "trim", "-", "-o", "o.wav", **nowhere)
        self.nsr("squash", "-", "-o", "o.wav", **nowhere)

    def test_every_pause_kept_in_pieces(self):
        options = [*EXACT, "--min-silence=-1", "--max-region=1", "in.wav"]
        self.nsr("split", *options, "-o", "out/")
        pieces = [decode(path) for path in sorted(Path("out").iterdir())]
        self.assertEqual(pieces, [select(decode("in.wav"), [r]) for r in self.regions(*options)])


class Fades(ToolCase):
    def assert_faded(self, output, regions, length):
        source = floats("in.wav")
        expected = [
            source[frame] * min(1, (frame - start) / length, (end - 1 - frame) / length)
            for start, end in regions
            for frame in range(start, end)
        ]
        errors = [abs(a - b) for a, b in zip(floats(output), expected, strict=True)]
        self.assertLessEqual(max(errors), 1 / 32768)

    def test_squash_fades_for_5_ms(self):
        self.nsr("squash", *EXACT, "in.wav", "-o", "out.wav")
        self.assert_faded("out.wav", BURSTS, 80)

    def test_others_fade_when_told(self):
        self.nsr("trim", *EXACT, "--fade-time=300ms", "in.wav", "-o", "out.wav")
        self.assert_faded("out.wav", [ALL], 4800)
        self.nsr("split", *EXACT, "--fade-time=10ms", "in.wav", "-o", "out.wav")
        self.assert_faded("out-001.wav", BURSTS[1:], 160)

    def test_uncut_ends_do_not_fade(self):
        write_wav("tight.wav", select(samples(), [ALL]))
        self.nsr("trim", *EXACT, "--fade-time=10ms", "tight.wav", "-o", "out.wav")
        self.assert_same_audio(decode("out.wav"), decode("tight.wav"))


class LivePipe(ToolCase):
    def start(self, *args):
        """The pipe stays open after the test audio."""
        command = ["gst-nsr", *args, "-"]
        tool = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.addCleanup(tool.communicate)
        self.addCleanup(tool.kill)
        tool.stdin.write(wav_header(0xFFFFFFFF) + samples()[: 2 * 44000])
        return tool

    def test_finished_pieces_show_and_survive_ctrl_c(self):
        tool = self.start("split", *EXACT, "-o", "out.wav")
        self.assertIn(b"out-000.wav", tool.stdout.readline())
        while len(files()) < 3 and tool.poll() is None:
            time.sleep(0.01)
        tool.send_signal(signal.SIGINT)
        self.assertEqual(tool.wait(), -signal.SIGINT)
        self.assertEqual(files(), ["in.wav", "out-000.wav"])
        self.assert_same_audio(decode("out-000.wav"), select(decode("in.wav"), BURSTS[:1]))

    def test_stop_after_ends_the_tool(self):
        for command in ["trim", "squash", "split"]:
            with self.subTest(command):
                options = [*EXACT, "--fade-time=0", "--stop-after=1", "-o", f"{command}/"]
                self.assertEqual(self.start(command, *options).wait(60), 0)
                (output,) = Path(command).iterdir()
                self.assert_same_audio(decode(output), select(decode("in.wav"), BURSTS[:1]))
        self.assertEqual(self.start("list", "--stop-after=1").wait(60), 0)
