# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each command and each kind of failure, under LeakSanitizer."""

import os
from pathlib import Path

from support import ToolCase, encode, write_wav

# GLib's outgrown tables of quarks, and the font cache.
NOT_OURS = ["call_init", "g_intern_", "g_quark_from_", "libfontconfig"]


class Leaks(ToolCase):
    def test_nothing_leaks(self):
        Path("not-ours").write_text("".join(f"leak:{name}\n" for name in NOT_OURS))
        env = os.environ | {
            # GLib has no frame pointers, and the suppressions need to see through it.
            "ASAN_OPTIONS": "fast_unwind_on_malloc=0:malloc_context_size=16",
            "LSAN_OPTIONS": "suppressions=not-ours:print_suppressions=0:exitcode=23",
        }
        Path("text.wav").write_text("These are my notes.\n" * 50)
        good = ["in.wav", encode("b.flac"), encode("c.ogg"), encode("d.mkv", "-c:a", "flac")]
        bad = ["missing.wav", "text.wav", write_wav("zeros.wav", bytes(800))]
        Path("corpus").mkdir()
        write_wav("corpus/a.wav")
        Path("corpus/a.txt").write_text("What was said.\n")
        Path("names").write_text("corpus\r\nin.wav\r\n", "utf-16")
        resume = ["--files-from=names", "-o", "tree", "--manifest=m.jsonl", "--skip-existing"]
        for status, *args in [
            (0, "--help"),
            (2, "list", "--threshold=loud", "in.wav"),
            (2, "trim", "in.wav", "in.wav", "-o", "clash"),
            *((1, "list", f"--format={name}", *good, *bad) for name in ["table", "jsonl", "csv"]),
            (1, "trim", "--pad-after=1", "-o", "trimmed", *good, *bad),
            (1, "split", "--format=opus", "-o", "pieces", *good, *bad),
            (1, "squash", "--format=flac", "-o", "pieces", write_wav("wide.wav", channels=9), *bad),
            *((0, "list", f"--format={name}", "in.wav") for name in ["ffmpeg", "mlt", "edl"]),
            (1, "squash", *resume, *bad),
            (0, "split", *resume),
            (2, "trim", *resume[:-1]),
            (1, "plot", "-o", "pictures", *good, *bad),
        ]:
            with self.subTest(args):
                self.nsr(*args, status=status, env=env)
