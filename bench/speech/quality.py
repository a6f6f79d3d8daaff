# SPDX-License-Identifier: LGPL-2.1-or-later
"""Measures what detectors keep and remove, and prints the tables of docs/speech.md.

    NSR_SILERO_MODEL=FILE PYTHONPATH=build/python python bench/speech/quality.py LABELS [OTHER...]

LABELS is a tab-separated table of the times at which someone speaks, with the columns file,
start_s and duration_s; the recordings are beside it. OTHER are recordings without speech. It needs
onnxruntime, sox, and Debian's libwebrtc-audio-processing1.
"""

import csv
import ctypes
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from talk import CHUNK, RATE, model_path, open_onnxruntime

import nsr

SPEECH: dict[str, Any] = {"detector": "speech", "model": model_path()}
GAINS = range(-20, 21, 5)

# From 16-bit samples to whether each is kept.
Detector = Callable[[Any], Any]


def read(path: Path) -> Any:
    command = ["sox", "-V1", str(path.absolute()), "-t", "f32", "-r", str(RATE), "-c", "1", "-"]
    return np.frombuffer(subprocess.check_output(command), np.float32)


def as_16_bit(audio: Any, gain_db: float = 0) -> Any:
    return np.rint(audio * 32768 * 10 ** (gain_db / 20)).clip(-32768, 32767).astype(np.int16)


def mask_of(regions: Any, frames: int) -> Any:
    mask = np.zeros(frames, bool)
    for start, end in regions:
        mask[start:end] = True
    return mask


def ours(samples: Any, **settings: Any) -> Any:
    return mask_of(nsr.regions(samples, RATE, **settings), len(samples))


def by_our_rule(decisions: Any, step: int, frames: int) -> Any:
    """Joins and pads another detector's decisions, by passing them to ours as a square wave."""
    wave = np.repeat(decisions, step)[:frames].astype(np.float32)
    wave[::2] *= -1
    return ours(np.pad(wave, (0, frames - len(wave))), threshold=-10, window_length=1)


def silero(samples: Any, run: Callable[[Any], Any]) -> Any:
    return by_our_rule(run(samples / np.float32(32768)) >= 0.5, CHUNK, len(samples))


def webrtc(samples: Any, mode: int) -> Any:
    library = ctypes.CDLL("libwebrtc_audio_processing.so.1")
    library.WebRtcVad_Create.restype = ctypes.c_void_p
    vad = ctypes.c_void_p(library.WebRtcVad_Create())
    if library.WebRtcVad_Init(vad) or library.WebRtcVad_set_mode(vad, mode):
        sys.exit("WebRTC's detector did not start")
    step = RATE * 30 // 1000
    decisions = [
        library.WebRtcVad_Process(vad, RATE, samples[start:].ctypes, ctypes.c_size_t(step)) == 1
        for start in range(0, len(samples) - step + 1, step)
    ]
    library.WebRtcVad_Free(vad)
    return by_our_rule(decisions, step, len(samples))


def read_meetings(labels: Path) -> tuple[list[Any], Any]:
    """The recordings, and for all their samples in a row whether someone speaks."""
    turns: dict[str, list[tuple[int, int]]] = {}
    with labels.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            start = round(float(row["start_s"]) * RATE)
            end = start + round(float(row["duration_s"]) * RATE)
            turns.setdefault(row["file"], []).append((start, end))
    meetings = [read(labels.parent / name) for name in turns]
    return meetings, np.concatenate(list(map(mask_of, turns.values(), map(len, meetings))))


def score(detector: Detector, meetings: list[Any], speech: Any, gain_db: float = 0) -> Any:
    """The percentages of speech lost and of non-speech removed."""
    kept = np.concatenate([detector(as_16_bit(audio, gain_db)) for audio in meetings])
    return 100 - 100 * np.array([kept[speech].mean(), kept[~speech].mean()])


def main(labels: Path, others: list[Path]) -> None:
    meetings, speech = read_meetings(labels)
    detectors: dict[str, Detector] = {
        "level": ours,
        "speech": partial(ours, **SPEECH),
        "Silero's default": partial(silero, run=open_onnxruntime()),
        "WebRTC, mode 0": partial(webrtc, mode=0),
        "WebRTC, mode 3": partial(webrtc, mode=3),
    }
    print("| Detector | Speech lost | Non-speech removed | Most lost | Least removed | As one |")
    print("|---|---|---|---|---|---|")
    for name, detector in detectors.items():
        lost, removed = np.transpose([score(detector, meetings, speech, gain) for gain in GAINS])
        joined = score(detector, [np.concatenate(meetings)], speech)
        print(
            f"| {name} | {lost[GAINS.index(0)]:.1f}% | {removed[GAINS.index(0)]:.0f}% "
            f"| {lost.max():.1f}% | {removed.min():.0f}% | {joined[0]:.1f}%, {joined[1]:.0f}% |"
        )

    print("\n| `speech-threshold` | Speech lost | Non-speech removed |\n|---|---|---|")
    for threshold in 0.01, 0.025, 0.05, 0.2, 0.5:
        lost, removed = score(partial(ours, speech_threshold=threshold, **SPEECH), meetings, speech)
        print(f"| {threshold} | {lost:.1f}% | {removed:.0f}% |")

    print("\n| Recording | Seconds | Removed |\n|---|---|---|")
    for path in others:
        kept = detectors["speech"](as_16_bit(read(path)))
        print(f"| {path.name} | {len(kept) / RATE:.0f} | {100 - 100 * kept.mean():.0f}% |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
