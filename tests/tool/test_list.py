# SPDX-License-Identifier: LGPL-2.1-or-later
"""gst-nsr list: its formats, the options, and what it says about its work."""

import csv
import io
import os
import pty
import re
import subprocess
import time
from pathlib import Path

from support import (
    BURSTS,
    DEFAULT_REGIONS,
    EXACT,
    FRAMES,
    ToolCase,
    probe,
    samples,
    wav_header,
    write_wav,
)

NAMES = [
    "a b.wav",
    'say "hi", it\'s.wav',
    "x ! fakesink.wav",
    "100%d %s.wav",
    "café 音.wav",
    "-dash.wav",
    "--force",
    "file:in.wav",
    "back\\slash\ttab\nline\x1b\x1f.wav",
    "=1+1.wav",
    "@SUM(1).wav",
]


class Formats(ToolCase):
    def test_table(self):
        lines = self.nsr("list", *EXACT, "in.wav").out.splitlines()
        self.assertEqual(
            [line.split() for line in lines],
            [
                ["index", "start", "end", "length", "file"],
                ["0", "0.500", "1.000", "0.500", "in.wav"],
                ["1", "2.250", "3.000", "0.750", "in.wav"],
            ],
        )

    def test_jsonl_has_the_fields_of_the_message(self):
        times = dict.fromkeys(["start", "output-start", "running-time"], 2_250_000_000)
        frames = {"start-frame": 36000, "end-frame": 48000}
        row = self.rows(*EXACT, "in.wav")[1]
        self.assertTrue(-10 < row.pop("peak-db") < -6)
        self.assertEqual(
            row,
            {"file": "in.wav", "index": 1, "end": 3_000_000_000} | times | frames,
        )

    def test_csv_has_one_header(self):
        lines = self.nsr("list", "--format=csv", *EXACT, "in.wav", "in.wav").out.splitlines()
        self.assertEqual(lines[0], "file,index,start,end,start-frame,end-frame")
        self.assertEqual(lines[2::2], ['"in.wav",1,2.250000,3.000000,36000,48000'] * 2)

    def test_audacity(self):
        lines = self.nsr("list", "--format=audacity", *EXACT, "in.wav").out.splitlines()
        self.assertEqual(lines[1:], ["2.250000\t3.000000\tin.wav 1"])


class Names(ToolCase):
    def setUp(self):
        super().setUp()
        for name in NAMES:
            write_wav(name)

    def test_json_keeps_any_name_and_the_order(self):
        rows = self.rows("--jobs=4", "--", *NAMES, env=os.environ | {"LC_ALL": "C"})
        self.assertEqual([row["file"] for row in rows[::2]], NAMES)

    def test_csv_names_are_no_formulas_and_still_paths(self):
        text = self.nsr("list", "--format=csv", "--", *NAMES).out
        names = [row["file"] for row in csv.DictReader(io.StringIO(text, newline=""))][::2]
        self.assertEqual([Path(name) for name in names], [Path(name) for name in NAMES])
        self.assertFalse([name for name in names if name[0] in "=+-@"])

    def test_table_has_a_line_for_each_region(self):
        self.assertEqual(self.nsr("list", "--", *NAMES).out.count("\n"), 1 + 2 * len(NAMES))

    def test_name_that_is_not_utf8(self):
        name = write_wav(os.fsdecode(b"caf\xe9.wav"))
        self.assertEqual(self.rows(name)[0]["file"], "caf\ufffd.wav")
        self.nsr("trim", name, "-o", "out/")
        self.assertTrue(Path("out", name).exists())

    def test_outputs_take_any_name(self):
        self.nsr("split", "--format=flac", "-o", "o ! %d", "--", *NAMES)
        self.assertEqual(
            {path.name for path in Path("o ! %d").iterdir()},
            {f"{name.removesuffix('.wav')}-00{i}.flac" for name in NAMES for i in (0, 1)},
        )


class Options(ToolCase):
    def test_defaults_are_the_elements(self):
        self.assertEqual(self.regions("in.wav"), DEFAULT_REGIONS)
        self.assertRegex(self.nsr("--help").out, r"--min-silence=TIME .*\[500ms\]")

    def test_times(self):
        for text in ["0.3", ".3s", "300ms", "300 ms", "300000us", "0.005min", "0:00.3"]:
            with self.subTest(text):
                regions = self.regions(*EXACT, "--pad-before", text, "in.wav")
                self.assertEqual(regions[0][0], 8000 - 4800)

    def test_negative_values(self):
        regions = self.regions(*EXACT, "--min-silence", "-1", "--threshold", "-40dB", "in.wav")
        self.assertEqual(regions, [(8000, 48000)])

    def test_choices_and_switches(self):
        self.assertEqual(self.regions(*EXACT, "--reference=peak", "in.wav"), BURSTS)
        self.assert_fails("peak", "list", "--reference=peak", "--auto-threshold", "in.wav")

    def test_bad_values_name_the_option(self):
        for option, cause in [
            ("--threshold=-301", "-300 to 100"),
            ("--threshold=nan", "-300 to 100"),
            ("--pad-before=0,5", "500ms"),
            ("--pad-before=-1", "500ms"),
            ("--pad-before=1e30", "500ms"),
            ("--min-silence=-2", "500ms"),
            ("--min-silence=1e10", "500ms"),
            ("--window-time=11", "up to 10s"),
            ("--window-length=4194305", "up to 4194304"),
            ("--window-length=1.5", "whole"),
            ("--backend=gpu", r"auto\|cpu\|hip"),
            ("--format=xml", "jsonl"),
            ("--jobs=0", "at least 1"),
            ("--track=0", "at least 1"),
            ("--channels=two", "whole"),
            ("--rate=16x", "16000"),
            ("--rate=48000k", "at most 768000"),
            ("--bitrate=-1", "128k"),
            ("--from=1:75", "1:30"),
            ("--shard=0/4", "from 1"),
            ("--shard=5/4", "from 1"),
            ("--shard=4", "K/N"),
            ("--channel=-2", "from -1"),
            ("--highpass=100dB", "a number"),
        ]:
            with self.subTest(option):
                name = option.split("=")[0]
                self.assert_fails(f"{name} .*{cause}", "list", option, "in.wav", status=2)

    def test_bad_command_lines(self):
        self.assert_fails("command must be", "in.wav", status=2)
        self.assert_fails("needs a FILE", "list", status=2)
        self.assert_fails("needs -o", "trim", "in.wav", status=2)
        self.assert_fails("is a switch", "list", "--auto-threshold=false", "in.wav", status=2)
        self.assert_fails("need --detector", "list", "--model=vad.onnx", "in.wav", status=2)
        speech = ["--detector=speech", "--threshold=0.5"]
        self.assert_fails("takes --speech-threshold", "list", *speech, "in.wav", status=2)
        self.assert_fails("standard output", "trim", "in.wav", "-o", "-", status=2)
        self.assert_fails("only once", "list", "-", "-", status=2)
        self.assert_fails(r"\.wav, \.flac, \.opus", "trim", "in.wav", "-o", "out.xyz", status=2)
        self.assert_fails("list takes no --rate", "list", "--rate=8000", "in.wav", status=2)
        self.assert_fails("for plot", "trim", "--to=1", "in.wav", "-o", "out.wav", status=2)
        self.assert_fails("later", "plot", "--from=2", "--to=1", "in.wav", "-o", "a.png", status=2)

    def test_pasted_minus_sign_is_named_in_any_locale(self):
        option, env = "--threshold=\N{MINUS SIGN}40", os.environ | {"LC_ALL": "C"}
        self.assert_fails("not '\N{MINUS SIGN}40'", "list", option, "in.wav", status=2, env=env)

    def test_spellings_of_a_rate(self):
        for rate in ["22050", "22.05k", "22.05 kHz", "22050Hz", "22.05"]:
            with self.subTest(rate):
                self.nsr("trim", "in.wav", "-fo", "out.wav", "--rate", rate, "--channels=2")
                found = probe("out.wav")
                self.assertEqual((found["sample_rate"], found["channels"]), ("22050", 2))

    def test_properties_that_shape_pieces(self):
        self.assertEqual(self.regions(*EXACT, "--min-region=1", "in.wav"), [(8000, 48000)])
        self.assertEqual(self.regions(*EXACT, "--stop-after=1", "in.wav"), BURSTS[:1])
        first, second = self.regions("--keep-apart", "--pad-before=9", "--pad-after=9", "in.wav")
        self.assertEqual((first[0], first[1], second[1]), (0, second[0], FRAMES))


class Reports(ToolCase):
    def test_progress_shows_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        with subprocess.Popen(
            ["gst-nsr", "list", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal
        ) as tool:
            tool.stdin.write(wav_header(8 * FRAMES) + samples())
            tool.stdin.flush()
            shown = b""
            while not re.search(rb"standard input, file 1 of 1: \d s", shown):
                shown += os.read(screen, 100)
            tool.communicate()
        self.assertEqual(tool.returncode, 0)

    def test_progress_names_the_file_and_the_time_left(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        name = write_wav("long" * 40 + ".wav")
        command = ["gst-nsr", "list", *[name] * 300]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as tool:
            # It waits for its lines to be read, and shows no progress in its first half second.
            tool.stdout.readline()
            time.sleep(0.6)
            tool.communicate()
        os.write(terminal, b"end")
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(screen, 1000)
        self.assertRegex(
            shown, rb"\.\.\.[long]+\.wav, file \d+ of 300[^\r]* \(\d+%\), \d:\d\d:\d\d left"
        )

    def test_missing_speech_model_is_told_once(self):
        env = os.environ | dict.fromkeys(["XDG_DATA_HOME", "XDG_DATA_DIRS"], str(Path.cwd()))
        errors = self.nsr("list", "--detector=speech", "in.wav", "in.wav", status=1, env=env).err
        self.assertRegex(errors, r"\Agst-nsr: [^\n?]*speech[^\n?]*\n(?:[^\n]*curl [^\n]*\n)?\Z")

    def test_full_standard_output_is_an_error(self):
        with Path("/dev/full").open("wb") as full:
            self.assert_fails("standard output: No space", "list", "in.wav", stdout=full)
