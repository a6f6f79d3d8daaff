# SPDX-License-Identifier: LGPL-2.1-or-later
"""docs/python.md is true, and the type stubs and the manual name the same keywords."""

import ast
import contextlib
import io
import re
import unittest
from pathlib import Path

from support import ROOT

import nsr

MANUAL = (ROOT / "docs/python.md").read_text()


class Manual(unittest.TestCase):
    def test_examples_print_what_their_comments_say(self):
        code = "".join(re.findall(r"```python\n(.*?)```", MANUAL, re.S))
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code, {})
        promised = re.findall(r"print\(.*  # (.*)", code)
        self.assertGreater(len(promised), 4)
        self.assertEqual(output.getvalue().strip().splitlines(), promised)

    def test_stubs_and_manual_have_every_parameter(self):
        names = set(re.findall(r"^  X \((\w+),", (ROOT / "python/arguments.h").read_text(), re.M))
        stubs = list(ast.walk(ast.parse(Path(nsr.__file__).with_name("_nsr.pyi").read_text())))
        typed = {node.arg for node in stubs if isinstance(node, ast.arg)}
        typed |= {node.target.id for node in stubs if isinstance(node, ast.AnnAssign)}
        self.assertIn("threshold", names)
        self.assertEqual(names - typed, set())
        self.assertEqual(names - set(re.findall(r"[`( ](\w+)[`=)]", MANUAL)), set())


if __name__ == "__main__":
    unittest.main()
