# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times the Python module on recorded speech: beside librosa, or with `gpu` beside plain PyTorch.

    PYTHONPATH=build/python python bench/python.py [cpu|gpu] [FOLDER]

FOLDER has 8 kHz mono WAV files, by default those of Debian's asterisk-core-sounds-fr-wav.
"""

import statistics
import sys
import time
import wave
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import nsr

PROMPTS = Path("/usr/share/asterisk/sounds/fr_CA_f_June")
RATE = 16000
WINDOW = 2048
LIKE_LIBROSA: dict[str, Any] = {
    "reference": "peak",
    "threshold": -60,
    "window_length": WINDOW,
    "min_silence": 0,
    "pad_before": 0,
    "pad_after": 0,
}


def make_clips(folder: Path, count: int, frames: int) -> Any:
    """Clips at 16 kHz, cut from prompts with pauses between them, over noise at -80 dBFS."""
    rng = np.random.default_rng(1)
    parts = []
    for path in sorted(folder.glob("*.wav"))[:100]:
        with wave.open(str(path)) as file:
            parts.append(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768)
        parts.append(np.zeros(rng.integers(2000, 12000)))
    if not parts:
        sys.exit(f"There are no WAV files in {folder}")
    talk = np.concatenate(parts)
    talk = np.interp(np.arange(2 * len(talk)) / 2, np.arange(len(talk)), talk)
    talk = (talk + 1e-4 * rng.standard_normal(len(talk))).astype(np.float32)
    starts = rng.integers(len(talk) // 2, size=count)
    talk = np.resize(talk, len(talk) + frames)
    return np.stack([talk[start : start + frames] for start in starts])


def cpu_microseconds(call: Callable[[Any], object], clips: Any) -> float:
    """The median over clips of the least time in five calls. So a clip is warm, as when read."""

    def once(clip: Any) -> float:
        start = time.perf_counter_ns()
        call(clip)
        return (time.perf_counter_ns() - start) / 1000

    return statistics.median(min(once(clip) for _ in range(5)) for clip in clips)


def on_cpu(folder: Path) -> None:
    import librosa

    trim, split = librosa.effects.trim, librosa.effects.split
    rows: dict[str, tuple[Callable[[Any], object], Callable[[Any], object]]] = {
        "trim, defaults": (lambda x: nsr.trim(x, RATE), trim),
        "regions, defaults": (lambda x: nsr.regions(x, RATE), split),
        "trim, as librosa": (lambda x: nsr.trim(x, RATE, **LIKE_LIBROSA), trim),
        "regions, as librosa": (lambda x: nsr.regions(x, RATE, **LIKE_LIBROSA), split),
        "regions, threshold=-50": (lambda x: nsr.regions(x, RATE, threshold=-50), split),
        "spans": (nsr.spans, trim),
    }
    print(f"librosa {librosa.__version__}, F32 mono at 16 kHz, one thread")
    print("| Clip | Call | nsr, us | librosa, us | Times faster |\n|---|---|---|---|---|")
    for seconds, count in (1, 32), (4, 32), (16, 32), (60, 8), (600, 2):
        clips = make_clips(folder, count, seconds * RATE)
        peers = {peer: cpu_microseconds(peer, clips) for peer in (trim, split)}
        for name, (call, peer) in rows.items():
            ours, theirs = cpu_microseconds(call, clips), peers[peer]
            print(f"| {seconds} s | {name} | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f} |")


def cumulative_sum_spans(batch: Any, dtype: Any = None) -> Any:
    """RPP's operator as one would write it in PyTorch. In float32 it misses ends by some frames."""
    import torch

    sums = torch.nn.functional.pad(batch.square(), (WINDOW, 0)).cumsum(1, dtype=dtype)
    levels = sums[:, WINDOW:] - sums[:, :-WINDOW]
    hits = (levels >= levels.amax(1, keepdim=True) * 1e-6).byte()
    begin = (hits.argmax(1) - (WINDOW - 1)).clamp(min=0)
    return torch.stack([begin, batch.shape[1] - hits.flip(1).argmax(1) - begin], 1)


def gpu_microseconds(call: Callable[[Any], object], batches: list[Any]) -> tuple[float, float]:
    """Of a call among 64 in a row: the time until it is done, and the time until it returns."""
    import torch

    done, returned = [], []
    for _ in range(9):
        torch.cuda.synchronize()
        start = time.perf_counter_ns()
        for index in range(64):
            call(batches[index % len(batches)])
        returned.append((time.perf_counter_ns() - start) / 64000)
        torch.cuda.synchronize()
        done.append((time.perf_counter_ns() - start) / 64000)
    return statistics.median(done), statistics.median(returned)


def on_gpu(folder: Path) -> None:
    import torch

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, F32 mono")
    print("| Batch | Call | Done, us | Returns, us | Times faster |\n|---|---|---|---|---|")
    for count, frames in (128, 256000), (2048, 16000), (1, 256000):
        first = torch.from_numpy(make_clips(folder, count, frames)).cuda()
        batches = [first.clone() for _ in range(4)]  # the large ones exceed the cache
        rows: dict[str, Callable[[Any], object]] = {
            "PyTorch's cumulative sum": cumulative_sum_spans,
            "the same in float64": partial(cumulative_sum_spans, dtype=torch.float64),
            "spans": nsr.spans,
            "spans, with lengths": partial(nsr.spans, lengths=frames - np.arange(count)),
            "regions, threshold=-50": partial(nsr.regions, rate=RATE, batch=True, threshold=-50),
            "regions, defaults": partial(nsr.regions, rate=RATE, batch=True),
        }
        times = {name: gpu_microseconds(call, batches) for name, call in rows.items()}
        peer = times["PyTorch's cumulative sum"][0]
        for name, (done, returned) in times.items():
            print(
                f"| {count} x {frames} | {name} | {done:.1f} | {returned:.1f} | {peer / done:.1f} |"
            )
    # With no clips, a call does all its work in Python and the extension, and none in the driver.
    print(
        f"Python's share of a call of spans: {gpu_microseconds(nsr.spans, [first[:0]])[1]:.1f} us"
    )


if __name__ == "__main__":
    where = {"cpu": on_cpu, "gpu": on_gpu}.get(sys.argv[1] if len(sys.argv) > 1 else "cpu")
    if not where:
        sys.exit(__doc__)
    where(Path(sys.argv[2]) if len(sys.argv) > 2 else PROMPTS)
