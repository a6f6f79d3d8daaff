# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's gst-nsr commands work as written, and it names every option."""

import re
from pathlib import Path

from support import ROOT, ToolCase, commands, encode, files

INPUT = r"(?<!-o )(?<!\S)[\w/*-]+\.(?:wav|flac|mp3|ogg|mkv)\b"


class Manual(ToolCase):
    def run_as_written(self, command):
        for pattern in re.findall(INPUT, command):
            for name in {pattern.replace("*", "a"), pattern.replace("*", "b")}:
                Path(name).parent.mkdir(exist_ok=True)
                encode(name)
        inputs = files()
        # The README may call the tool where it is built.
        command = re.sub(r"\S*build/tools/", "", command)
        result = self.execute("bash", "-o", "pipefail", "-c", command)
        self.assertEqual(result.err, "")
        outputs = [Path(name).read_bytes() for name in files() if name not in inputs]
        self.assertTrue(all(outputs or [result.out]))

    def test_commands(self):
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        found = [command for page in pages for command in commands(page.read_text(), "gst-nsr")]
        self.assertTrue(found)
        for command in found:
            with self.subTest(command):
                super().setUp()
                self.run_as_written(command)

    def test_man_page_names_every_option(self):
        page = (ROOT / "tools/gst-nsr.1").read_text().replace("\\-", "-")
        self.assertEqual(
            set(re.findall(r"--[a-z][a-z-]*", page)),
            set(re.findall(r"--[a-z][a-z-]*", self.nsr("--help").out)),
        )
