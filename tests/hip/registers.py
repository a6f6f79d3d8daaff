#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""registers.py CLANG TARGET...: prints what each kernel takes of an AMD GPU, as a Markdown table.

It fails if a kernel uses scratch memory or spills vector registers, or if one that reads all audio
leaves room for fewer than four blocks on a compute unit.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "hip"))
from compilers import COMMON, ROOT, WITHOUT_ROCM, target_options

SKIPPED = 77
LDS_OF_A_UNIT = 64 << 10

Figures = dict[str, int]


def compile_kernels(clang: str, target: str) -> dict[str, Figures]:
    command = [clang, *WITHOUT_ROCM, *target_options(target), *COMMON, "-Wall", "-Wextra"]
    command += ["-Rpass-analysis=kernel-resource-usage", str(ROOT / "hip/kernels/kernels.hip")]
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            [*command, "-o", f"{folder}/kernels"], capture_output=True, text=True, check=False
        )
    if result.returncode != 0 or re.search(r":\d+: warning:", result.stderr):
        sys.exit(result.stderr)
    kernels = {}
    for part in result.stderr.split("Function Name: nsr_")[1:]:
        figures = re.findall(r"remark: +([A-Za-z ]+?)(?: \[.*\])?: (\d+)", part)
        kernels[part.split()[0]] = {name: int(value) for name, value in figures}
    return kernels


def find_faults(name: str, figures: Figures) -> list[str]:
    faults = [f"{key} is {figures[key]}" for key in ("ScratchSize", "VGPRs Spill") if figures[key]]
    if name.startswith("energies") and figures["LDS Size"] * 4 > LDS_OF_A_UNIT:
        faults.append(f"LDS Size is {figures['LDS Size']}")
    return faults


def main(clang: str, targets: list[str]) -> int:
    if not shutil.which(clang):
        print(f"{clang} is missing")
        return SKIPPED
    found = {target: compile_kernels(clang, target) for target in targets}
    print(f"| Kernel | LDS bytes | {' | '.join(targets)} |\n|---|--:|{'--:|' * len(targets)}")
    for name, first in found[targets[0]].items():
        cells = [f"{k[name]['VGPRs']} / {k[name]['Occupancy']}" for k in found.values()]
        print(f"| `{name}` | {first['LDS Size']} | {' | '.join(cells)} |")
    faults = [
        f"{name} on {target}: {fault}"
        for target, kernels in found.items()
        for name, figures in kernels.items()
        for fault in find_faults(name, figures)
    ]
    print(*faults, sep="\n")
    return 1 if faults or not all(found.values()) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
