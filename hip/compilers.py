#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""compilers.py amd [TARGET...] | nvidia NVCC: finds the commands that compile the kernels.

Prints a line for each target that can be built: "TARGET is built by COMMAND", with tabs between the
words of the command. Why another cannot be built goes to standard error.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMON = ["-O3", "-std=c++17", f"-I{ROOT}"]
WITHOUT_ROCM = ["-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-DNSR_BUILTINS"]

INSTINCT = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"]
# ROCm before 6.3 cannot load generic kernels, so the Radeons that it serves are also named.
OLDER_RADEONS = ["gfx1030", "gfx1100", "gfx1101", "gfx1102"]
# Each generic target, and what takes its place with a compiler that does not know it.
FAMILIES: dict[str, list[str]] = {
    "gfx9-generic": [],
    "gfx10-1-generic": [],
    "gfx10-3-generic": ["gfx1031", "gfx1032"],
    "gfx11-generic": ["gfx1103", "gfx1150", "gfx1151"],
    "gfx12-generic": ["gfx1200", "gfx1201"],
}

# Machine code for Ampere, Ada and Hopper. The driver compiles the PTX for any other GPU.
NVIDIA_BASE = ["-gencode", "arch=compute_75,code=[compute_75,sm_80]"]
NVIDIA_HOPPER = ["-gencode", "arch=compute_90,code=[compute_90,sm_90]"]


def choose(target: str, commands: list[list[str]]) -> bool:
    """Prints the first of the commands that works, and tells whether there was one."""
    reasons = []
    for command in commands:
        with tempfile.TemporaryDirectory() as folder:
            # hipcc leaves temporary files behind.
            result = subprocess.run(
                [
                    *command,
                    *COMMON,
                    ROOT / "hip/kernels/smallest.hip",
                    "-o",
                    Path(folder, "kernels"),
                ],
                env=os.environ | {"TMPDIR": folder},
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
            )
        if result.returncode == 0:
            print(target, "is built by", "\t".join(command + COMMON))
            return True
        lines = result.stderr.splitlines() or ["it failed"]
        reasons.append(f"{command[0]}: {next((x for x in lines if 'error' in x), lines[0])}")
    print(
        f"{target}: {'; '.join(reasons) or 'found no clang, amdclang++ or hipcc'}", file=sys.stderr
    )
    return False


def amd_compilers() -> list[list[str]]:
    """Plain clang from the newest down, then ROCm's own."""
    rocm = Path(os.environ.get("ROCM_PATH") or "/opt/rocm")
    folders = [rocm / "bin", *sorted(rocm.glob("core*/bin"), reverse=True)]
    path = os.pathsep.join([*os.get_exec_path(), *map(str, folders)])
    clangs = [*(f"clang++-{version}" for version in range(40, 16, -1)), "clang++", "amdclang++"]
    options = dict.fromkeys(clangs, WITHOUT_ROCM) | {"hipcc": ["--genco"]}
    return [
        [program, *words]
        for name, words in options.items()
        if (program := shutil.which(name, path=path))
    ]


def target_options(target: str) -> list[str]:
    # Every ROCm from 5 on loads code objects of version 4. Generic targets need version 6.
    version = 6 if target.endswith("-generic") else 4
    return [
        "--no-gpu-bundle-output",
        f"--offload-arch={target}",
        f"-mcode-object-version={version}",
    ]


def choose_amd(target: str, compilers: list[list[str]]) -> bool:
    return choose(target, [compiler + target_options(target) for compiler in compilers])


def main(vendor: str, arguments: list[str]) -> bool:
    """Tells whether all targets that were asked for by name can be built."""
    if vendor == "nvidia":
        # nvcc knows Hopper from 11.8 on.
        base = [*arguments, "-x", "cu", "-fatbin", *NVIDIA_BASE]
        choose("nvidia", [base + NVIDIA_HOPPER, base])
        return True
    compilers = amd_compilers()
    if arguments:
        return all(choose_amd(target, compilers) for target in arguments)
    for target in [*INSTINCT, *OLDER_RADEONS, *FAMILIES]:
        if not choose_amd(target, compilers):
            for member in FAMILIES.get(target, []):
                choose_amd(member, compilers)
    return True


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1], sys.argv[2:]) else 1)
