# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each command and each kind of failure, under LeakSanitizer."""

import os
from pathlib import Path

from support import ToolCase, encode, write_wav

# GLib's outgrown tables of quarks, a factory that GStreamer 1.22 loses, and the font cache.
NOT_OURS = ["call_init", "g_intern_", "g_quark_from_", "gst_update_registry", "libfontconfig"]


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
        self.nsr("list", *good)  # Scanning would load every plugin into the process.
        for status, *args in [
            (0, "--help"),
            (2, "list", "--threshold=loud", "in.wav"),
            (2, "trim", "in.wav", "in.wav", "-o", "clash"),
            *((1, "list", f"--format={name}", *good, *bad) for name in ["table", "jsonl", "csv"]),
            (1, "trim", "--pad-after=1", "-o", "trimmed", *good, *bad),
            (1, "split", "--format=opus", "-o", "pieces", *good, *bad),
            (1, "squash", "--format=flac", "-o", "pieces", write_wav("wide.wav", channels=9), *bad),
            (1, "plot", "-o", "pictures", *good, *bad),
        ]:
            with self.subTest(args):
                self.nsr(*args, status=status, env=env)
