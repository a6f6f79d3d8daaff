# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the speech benchmarks share: recorded speech, and onnxruntime as Silero's users run it."""

import os
import sys
import wave
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

RATE = 16000
CHUNK = 512
CONTEXT = 64
PROMPTS = Path(os.environ.get("NSR_BENCH_PROMPTS", "/usr/share/asterisk/sounds/fr_CA_f_June"))


def model_path() -> str:
    return os.environ.get("NSR_SILERO_MODEL") or sys.exit("NSR_SILERO_MODEL must name the model")


def make_talk(seconds: int, rate: int = RATE) -> Any:
    """Recorded prompts with pauses between them, over noise at -70 dBFS: no chunk is blank."""
    rng = np.random.default_rng(1)
    parts = []
    for path in sorted(PROMPTS.glob("*.wav"))[:100]:
        with wave.open(str(path)) as file:
            parts.append(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 65536)
        parts.append(np.zeros(rng.integers(2000, 12000)))
    if not parts:
        sys.exit(f"There are no WAV files in {PROMPTS}")
    talk = np.resize(np.concatenate(parts), seconds * 8000)
    talk = np.interp(np.arange(seconds * rate) * (8000 / rate), np.arange(len(talk)), talk)
    return (talk + 3e-4 * rng.standard_normal(len(talk))).astype(np.float32)


def open_onnxruntime() -> Callable[[Any], Any]:
    """A function from audio at 16 kHz to the probability of each chunk, on one thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model_path(), options, ["CPUExecutionProvider"])

    def run(audio: Any) -> Any:
        padded = np.pad(audio, (CONTEXT, -len(audio) % CHUNK))[None]
        inputs = {"state": np.zeros((2, 1, 128), np.float32), "sr": np.array(RATE)}
        outputs = []
        for start in range(0, len(audio), CHUNK):
            inputs["input"] = padded[:, start : start + CONTEXT + CHUNK]
            output, inputs["state"] = session.run(None, inputs)
            outputs.append(output)
        return np.ravel(outputs)

    return run
