# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times the speech detector beside onnxruntime on one thread, and prints a Markdown table.

    NSR_SILERO_MODEL=FILE PYTHONPATH=build/python python bench/speech/cpu.py [GST_NSR]

Each figure is CPU time, the least of seven rounds in which all take turns. GST_NSR is the tool,
whose rows include starting it and reading the file.
"""

import os
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Callable
from functools import partial
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from typing import Any

import numpy as np
from talk import CHUNK, RATE, make_talk, model_path, open_onnxruntime

import nsr

SECONDS = 120
FILE_REPEATS = 10
SPEECH: dict[str, Any] = {"detector": "speech", "model": model_path()}


def cpu_seconds() -> float:
    children = getrusage(RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime


def pcm(rate: int, channels: int) -> Any:
    mono = make_talk(SECONDS, rate)
    return (np.stack([np.roll(mono, 5 * i) for i in range(channels)], 1) * 32768).astype(np.int16)


def feed(pieces: list[Any], rate: int, kernels: str = "") -> None:
    os.environ["NSR_CPU_KERNELS"] = kernels
    detector = nsr.Detector(rate, live=len(pieces) > 1, **SPEECH)
    for piece in pieces:
        detector.feed(piece)
    detector.drain()
    del os.environ["NSR_CPU_KERNELS"]


def tool(path: Path, audio: Any, rate: int) -> Callable[[], object]:
    with wave.open(str(path), "wb") as file:
        file.setparams((audio.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(audio.tobytes() * FILE_REPEATS)
    command = [sys.argv[1], "list", "--detector=speech", f"--model={model_path()}", str(path)]
    return partial(subprocess.run, command, check=True, capture_output=True)


def main(folder: Path) -> None:
    mono, stereo = pcm(RATE, 1), pcm(48000, 2)
    whole = partial(nsr.regions, **SPEECH)
    chunks = np.split(mono[:, 0], len(mono) // CHUNK)
    rows: dict[str, tuple[Callable[[], object], int]] = {
        "onnxruntime, 16 kHz mono": (partial(open_onnxruntime(), make_talk(SECONDS)), SECONDS),
        "16 kHz mono": (partial(whole, mono, RATE), SECONDS),
        "The same, live, chunk by chunk": (partial(feed, chunks, RATE), SECONDS),
        "16 kHz mono, AVX2": (partial(feed, [mono], RATE, "avx2"), SECONDS),
        "The same, live": (partial(feed, chunks, RATE, "avx2"), SECONDS),
        "A clip of 4 s": (partial(whole, mono[: 4 * RATE], RATE), 4),
        "8 kHz mono": (partial(whole, pcm(8000, 1), 8000), SECONDS),
        "44.1 kHz stereo": (partial(whole, pcm(44100, 2), 44100), SECONDS),
        "48 kHz stereo": (partial(whole, stereo, 48000), SECONDS),
        "48 kHz stereo, digital silence": (partial(whole, 0 * stereo, 48000), SECONDS),
    }
    if len(sys.argv) > 1:
        for name, audio, rate in ("16 kHz mono", mono, RATE), ("48 kHz stereo", stereo, 48000):
            run = tool(folder / f"{rate}.wav", audio, rate)
            rows[f"`gst-nsr list`, 20 min of WAV, {name}"] = (run, SECONDS * FILE_REPEATS)

    least = dict.fromkeys(rows, float("inf"))
    for _ in range(7):
        for name, (work, seconds) in rows.items():
            start = cpu_seconds()
            work()
            least[name] = min(least[name], (cpu_seconds() - start) * 1000 / seconds)
    peer = next(iter(least.values()))
    print("| Work | CPU ms for a second of audio | Times faster |\n|---|---|---|")
    for name, milliseconds in least.items():
        print(f"| {name} | {milliseconds:.3f} | {peer / milliseconds:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
