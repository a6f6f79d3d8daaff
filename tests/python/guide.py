# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads the tables of docs/migrating.md, so that the tests run what it says."""

import re

from support import ROOT, np

ROWS = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|", (ROOT / "docs/migrating.md").read_text(), re.M)


def row(ending):
    """The other tool's call that ends so, and its equivalent."""
    (found,) = [cells for cells in ROWS if cells[0].endswith(ending)]
    return found


def kept(x, output):
    """The stretches of the S16 audio x that make up the output. Its noise tells them apart."""
    stretches, start = [], 0
    while len(output) > 0:
        start = x.tobytes().index(output[:16].tobytes(), 2 * start) // 2
        same = x[start : start + len(output)] == output[: len(x) - start]
        length = len(same) if same.all() else int(np.argmin(same))
        stretches.append([start, start + length])
        output, start = output[length:], start + 1
    return np.array(stretches)
