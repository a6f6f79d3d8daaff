#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""oracle.py RUN_NETWORK [WAV...]: compares the network's probabilities with onnxruntime's.

NSR_SILERO_MODEL names Silero's file, and NSR_ONNXRUNTIME_PYTHON a Python that has onnxruntime, if
this one has not. Without the first the test is skipped. The WAV files are 16-bit; with none, it
takes the recorded prompts of Debian's asterisk-core-sounds packages.
"""

import os
import subprocess
import sys
import wave
from pathlib import Path

if not os.environ.get("NSR_SILERO_MODEL"):
    print("Skipped: NSR_SILERO_MODEL does not name Silero's ONNX file")
    sys.exit(77)
if python := os.environ.pop("NSR_ONNXRUNTIME_PYTHON", None):
    os.execv(python, [python, *sys.argv])

import numpy as np
import onnxruntime

MODEL = os.environ["NSR_SILERO_MODEL"]
TOLERANCE = 1e-4


def read(path):
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")[:: file.getnchannels()]
        times = np.arange(0, len(samples), file.getframerate() / 16000)
    return np.interp(times, np.arange(len(samples)), samples / 32768)


def main():
    paths = sys.argv[2:] or sorted(Path("/usr/share/asterisk/sounds").glob("*/vm-*.wav"))[:20]
    if not paths:
        sys.exit("There is no recorded speech: install asterisk-core-sounds-fr-wav")
    random = np.random.default_rng(1)
    parts = [np.zeros(64)]
    for path in paths:
        parts.append(read(path) * 10 ** random.uniform(-1.5, 0))
        parts.append(random.normal(0, 10 ** random.uniform(-5, -2), 12000))
    audio = np.concatenate(parts).astype(np.float32)
    rows = np.lib.stride_tricks.sliding_window_view(audio, 576)[::512]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(MODEL, options, ["CPUExecutionProvider"])
    state = np.zeros((2, 1, 128), np.float32)
    expected = np.empty(len(rows))
    for i, row in enumerate(rows):
        output, state = session.run(
            None, {"input": row[None], "state": state, "sr": np.array(16000)}
        )
        expected[i] = output.item()
    assert expected.min() < 0.01 and expected.max() > 0.99

    backend = os.environ.get("NSR_TEST_BACKEND", "cpu")
    for kernels in ["baseline", "avx2", "avx512"] if backend == "cpu" else ["baseline"]:
        found = subprocess.check_output(
            [sys.argv[1], MODEL, backend],
            input=rows.tobytes(),
            env=os.environ | {"NSR_CPU_KERNELS": kernels},
        )
        error = np.abs(np.frombuffer(found, np.float32) - expected).max()
        name = f"CPU kernels up to {kernels}" if backend == "cpu" else "GPU"
        print(f"{name}: {len(rows)} chunks differ by at most {error:.1e}")
        assert error <= TOLERANCE


main()
