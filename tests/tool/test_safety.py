# SPDX-License-Identifier: LGPL-2.1-or-later
"""No input is overwritten, and no output is left half written."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from support import BURSTS, ToolCase, encode, ffmpeg, files, samples, wav_header, write_wav


def limit_file_size():
    """Writes fail as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))


class Safety(ToolCase):
    def test_input_is_never_overwritten(self):
        original = Path("in.wav").read_bytes()
        Path("soft.wav").symlink_to("in.wav")
        os.link("in.wav", "hard-001.wav")
        for command, source, output in [
            ("trim", "in.wav", "in.wav"),
            ("trim", "in.wav", "."),
            ("trim", "in.wav", "soft.wav"),
            ("trim", "soft.wav", "in.wav"),
            ("split", "in.wav", "hard.wav"),
            ("trim", "-", "in.wav"),
        ]:
            with self.subTest(source=source, output=output), Path("in.wav").open("rb") as stdin:
                self.assert_fails("is an input", command, source, "-fo", output, stdin=stdin)
                self.assertEqual(Path("in.wav").read_bytes(), original)

    def test_another_jobs_input_is_safe(self):
        write_wav("in-000.wav")
        result = self.nsr("split", "in.wav", "in-000.wav", "-fo", ".", status=1)
        self.assertIn("in-000.wav: it is an input", result.err)

    def test_replacing_needs_force_and_keeps_permissions(self):
        Path("out.wav").write_text("old")
        Path("out.wav").chmod(0o600)
        self.assert_fails("exists; --force", "trim", "in.wav", "-o", "out.wav")
        self.assertEqual(Path("out.wav").read_text(), "old")
        self.nsr("trim", "in.wav", "--force", "-o", "out.wav")
        self.assertEqual(Path("out.wav").read_bytes()[:4], b"RIFF")
        self.assertEqual(Path("out.wav").stat().st_mode & 0o777, 0o600)

    def test_split_writes_all_or_nothing(self):
        Path("out-001.wav").write_text("old")
        self.assert_fails("out-001.wav: it exists", "split", "in.wav", "-o", "out.wav")

    def test_split_points_out_older_pieces(self):
        Path("out-002.wav").write_text("old")
        self.assertIn("out-002.wav", self.nsr("split", "in.wav", "-o", "out.wav").err)

    def test_clashing_names_are_refused(self):
        self.assert_fails("clash", "trim", "in.wav", encode("in.mkv"), "-o", "out", status=2)
        self.assert_fails("names a folder", "trim", "in.wav", "b.wav", "-o", "out.wav", status=2)

    def test_places_that_cannot_be_written(self):
        os.mkfifo("pipe.wav")
        self.assert_fails("not a regular file", "trim", "in.wav", "-fo", "pipe.wav")
        self.assert_fails("Not a directory", "trim", "in.wav", "-o", "in.wav/out.wav")

    def test_missing_folders_are_made(self):
        self.nsr("trim", "in.wav", "-o", "new/er/out.wav")
        self.assertEqual(files(), ["in.wav", "new/er/out.wav"])

    def test_name_without_an_extension_is_a_folder_for_one_input_too(self):
        self.nsr("trim", "in.wav", "-o", "trimmed", "--format=.FLAC")
        self.assertEqual(files(), ["in.wav", "trimmed/in.flac"])

    def test_closed_streams_are_not_taken_for_outputs(self):
        write_wav("loud.wav", samples()[2 * BURSTS[0][0] : 2 * BURSTS[0][1]])
        ffmpeg("-i", "loud.wav", "-map", "0", "-map", "0", "-c", "copy", "two.nut")
        self.nsr("trim", "two.nut", "-o", "open.wav")
        self.execute("sh", "-c", "gst-nsr trim two.nut -o closed.wav <&- 2>&-")
        self.assertEqual(Path("closed.wav").read_bytes(), Path("open.wav").read_bytes())

    def test_silence_writes_nothing(self):
        write_wav("zeros.wav", bytes(32000))
        for command in ["trim", "squash", "split"]:
            self.assert_fails("no sound", command, "zeros.wav", "-o", "out.wav")

    def test_full_disk_keeps_the_old_file(self):
        for output in ["out.wav", "out.flac", "out.opus", "out.png", "out.svg"]:
            with self.subTest(output):
                Path(output).write_text("old")
                args = ["plot" if output.endswith("g") else "squash", "in.wav", "-fo", output]
                self.assert_fails(f"{output}: .*too large", *args, preexec_fn=limit_file_size)
                self.assertEqual(Path(output).read_text(), "old")

    def test_signals_keep_only_finished_pieces(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        for number in [signal.SIGINT, signal.SIGTERM]:
            command = ["gst-nsr", "split", "-", "-fo", "out.wav"]
            with self.subTest(number), subprocess.Popen(command, **pipes) as tool:
                tool.stdin.write(wav_header(1 << 30) + samples()[: 2 * BURSTS[1][1]])
                tool.stdin.flush()
                self.assertRegex(tool.stdout.readline(), rb"out-000.wav: 0.28 to 1.27 s")
                while len(files()) < 3 and tool.poll() is None:
                    time.sleep(0.01)
                tool.send_signal(number)
                self.assertEqual(tool.wait(), -number)
                self.assertEqual(files(), ["in.wav", "out-000.wav"])
