# SPDX-License-Identifier: LGPL-2.1-or-later
"""Audio for the tests, and results that do not come from the module."""

import importlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import wave
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROMPTS = Path("/usr/share/asterisk/sounds/fr_CA_f_June")
RATE = 16000
SPEECH_RATE = 8000
# A model that takes a tone of 1 kHz for speech. None if the build has no speech detector.
TONE_MODEL = os.environ.get("NSR_TEST_TONE_MODEL")


def skip_file(reason):
    """Ends the test program so that Meson shows it as skipped."""
    print(f"Skipped: {reason}")
    sys.exit(77)


def need_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        skip_file(f"{sys.executable} has no {name}")


def need_programs(*names):
    for name in names:
        if not shutil.which(name):
            skip_file(f"{name} is not installed")


np = need_module("numpy")


def noise(*parts, seed=1, rate=RATE):
    """Float32 noise. Each part is its seconds and its level in dBFS."""
    rng = np.random.default_rng(seed)
    return np.concatenate(
        [rng.standard_normal(round(seconds * rate)) * 10 ** (db / 20) for seconds, db in parts]
    ).astype(np.float32)


def bursts(seed, seconds=4.0):
    """Sounds and pauses of random lengths and levels."""
    rng = np.random.default_rng(seed)
    parts = []
    while sum(length for length, _ in parts) < seconds + 0.1:
        parts += [(rng.uniform(0.05, 1.2), -75), (rng.uniform(0.01, 0.6), rng.uniform(-30, -14))]
    return noise(*parts, seed=seed)[: round(seconds * RATE)]


def noise_then_tone(rate=RATE):
    """Five seconds: the second is loud noise, and the fourth is speech to TONE_MODEL."""
    x = noise((1, -70), (1, -20), (3, -70), rate=rate)
    x[3 * rate : 4 * rate] += 0.1 * np.sin(2 * np.pi * 1000 / rate * np.arange(rate))
    return x


def to_s16(x):
    return np.clip(np.round(x * 32768), -32768, 32767).astype(np.int16)


def speech():
    """Recorded prompts with pauses between them, over faint noise: S16 at SPEECH_RATE."""
    if not PROMPTS.is_dir():
        skip_file("asterisk-core-sounds-fr-wav is not installed")
    parts = [np.zeros(SPEECH_RATE)]
    for name, pause in (
        ("activated", 1.3),
        ("agent-loggedoff", 0.2),
        ("vm-goodbye", 2.4),
        ("added", 1),
    ):
        with wave.open(str(PROMPTS / f"{name}.wav")) as file:
            parts.append(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768)
        parts.append(np.zeros(round(pause * SPEECH_RATE)))
    x = np.concatenate(parts)
    return to_s16(x + noise((len(x), -72), rate=1))


def naive_levels(x, window):
    """The mean square of the window that ends at each frame. x is mono or frames by channels."""
    sums = np.cumsum(np.square(x.reshape(len(x), -1), dtype=np.longdouble), axis=0)
    sums[window:] = sums[window:] - sums[:-window]
    return sums.max(axis=1) / window


def naive_regions(x, threshold, window, min_silence=0, pad_before=0, pad_after=0):
    """The rule for a fixed threshold, with lengths in frames."""
    hits = np.flatnonzero(naive_levels(x, window) >= 10 ** (threshold / 10))
    if len(hits) == 0:
        return []
    gaps = np.diff(hits) - window
    breaks = np.flatnonzero((gaps >= min_silence) & (gaps > pad_before + pad_after))
    starts = np.maximum(hits[np.r_[0, breaks + 1]] - window + 1 - pad_before, 0)
    ends = np.minimum(hits[np.r_[breaks, -1]] + 1 + pad_after, len(x))
    return np.stack([starts, ends], axis=1).tolist()


def naive_span(x, threshold=-60, window=2048, reference_power=None):
    power = len(x) and (reference_power or naive_levels(x, window).max())
    found = power and naive_regions(x, threshold + 10 * np.log10(power), window, len(x) + 1)
    return [found[0][0], found[0][1] - found[0][0]] if found else [0, 0]


def run_element(element, x, rate):
    """Sends S16 audio through a GStreamer element. Gives the bus messages and the output."""
    with tempfile.TemporaryDirectory() as folder:
        x.tofile(Path(folder, "in"))
        pipeline = (
            f"filesrc location=in ! rawaudioparse pcm-format=s16le sample-rate={rate} "
            f"num-channels={x.size // len(x)} ! {element} ! filesink location=out"
        )
        command = ["gst-launch-1.0", "-m", *pipeline.split()]
        done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
        return done.stdout, np.fromfile(Path(folder, "out"), np.int16)


def element_regions(properties, x, rate):
    messages, _ = run_element(f"nsrdetect {properties}", x, rate)
    return [
        [int(re.search(rf"\b{edge}-frame=\(guint64\)(\d+)", line)[1]) for edge in ("start", "end")]
        for line in messages.splitlines()
        if "nsr-region," in line
    ]


class TestCase(unittest.TestCase):
    def assert_pairs(self, found, expected):
        self.assertEqual((found.dtype, found.shape), (np.int64, (len(expected), 2)))
        self.assertEqual(found.tolist(), np.asarray(expected).tolist())

    def assert_near(self, found, expected, tolerance):
        self.assertEqual(np.shape(found), np.shape(expected), (found, expected))
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)
