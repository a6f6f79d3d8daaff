# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times the speech detector on a GPU beside PyTorch, and prints Markdown tables.

    NSR_SILERO_MODEL=FILE PYTHONPATH=build/python python bench/speech/gpu.py

It needs torch and onnx. Each figure is a median of wall-clock times. Ours ends with the regions in
host memory, and PyTorch's with the probabilities still on the GPU.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import onnx
import torch
from talk import CHUNK, CONTEXT, RATE, make_talk, model_path
from torch.nn import functional

import nsr

SPEECH: dict[str, Any] = {"detector": "speech", "model": model_path()}


def tensors_of(graph: Any) -> Iterator[Any]:
    yield from graph.initializer
    for attribute in (attribute for node in graph.node for attribute in node.attribute):
        yield from tensors_of(attribute.g) if attribute.name == "then_branch" else [attribute.t]


def open_pytorch() -> Callable[[Any], Any]:
    """The encoder over all chunks at once, then the vendor's LSTM."""
    weights = {
        tensor.name.removeprefix("model."): torch.tensor(onnx.numpy_helper.to_array(tensor)).cuda()
        for tensor in tensors_of(onnx.load(model_path()).graph)
        if tensor.name
    }
    lstm = torch.nn.LSTM(128, 128, batch_first=True).cuda()
    lstm.load_state_dict({name: weights[f"decoder.rnn.{name[:-3]}"] for name in lstm.state_dict()})

    def run(clips: Any) -> Any:
        rows = functional.pad(clips, (CONTEXT, 0)).unfold(1, CONTEXT + CHUNK, CHUNK)
        x = functional.pad(rows.reshape(-1, 1, CONTEXT + CHUNK), (0, CONTEXT), "reflect")
        x = functional.conv1d(x, weights["stft.forward_basis_buffer"], stride=128)
        x = torch.hypot(x[:, :129], x[:, 129:])
        for index, stride in enumerate([1, 2, 2, 1]):
            name = f"encoder.{index}.reparam_conv"
            x = functional.conv1d(x, weights[f"{name}.weight"], weights[f"{name}.bias"], stride, 1)
            x.relu_()
        x = lstm(x.reshape(len(clips), -1, 128))[0].relu_()
        x = x @ weights["decoder.decoder.2.weight"].ravel() + weights["decoder.decoder.2.bias"]
        return x.sigmoid_()

    return run


def milliseconds(work: Callable[[], object], runs: int = 9) -> float:
    times = []
    for _ in range(runs + 1):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times[1:])


def make_clips(talk: Any, count: int, seconds: int) -> Any:
    starts = np.random.default_rng(1).integers(len(talk) - seconds * RATE, size=count)
    return torch.stack([talk[start : start + seconds * RATE] for start in starts])


def lies_within(inner: Any, outer: Any) -> bool:
    return all(((outer[:, 0] <= start) & (end <= outer[:, 1])).any() for start, end in inner)


def check_against_cpu(clips: Any) -> None:
    """The GPU's regions lie between the CPU's at thresholds a little higher and a little lower."""
    find = partial(nsr.regions, rate=RATE, batch=True, threads=0, **SPEECH)
    found, on_host = find(clips, speech_threshold=0.025), clips.cpu().numpy()
    least, most = (find(on_host, speech_threshold=0.025 + step) for step in (1e-4, -1e-4))
    if not all(map(lies_within, least + found, found + most)):
        sys.exit("The GPU's regions differ from the CPU's")


def time_batches(talk: Any) -> None:
    peer = open_pytorch()
    print("| Clips in GPU memory | nsr, ms | PyTorch, ms | Times faster |")
    print("|---|---|---|---|")
    for count, seconds in (2048, 16), (128, 16), (16384, 2), (16, 120), (1, 16):
        clips = make_clips(talk, count, seconds)
        find = partial(nsr.regions, rate=RATE, batch=True, **SPEECH)
        ours, theirs = milliseconds(partial(find, clips)), milliseconds(partial(peer, clips))
        check_against_cpu(clips)
        print(f"| {count} of {seconds} s | {ours:.2f} | {theirs:.1f} | {theirs / ours:.1f} |")


def feed(detector: nsr.Detector, pieces: list[Any]) -> None:
    detector.reset()
    for piece in pieces:
        detector.feed(piece)
    detector.drain()


def time_streams() -> None:
    seconds = 120
    print("| One stream in ordinary memory | Batch | GPU, ms a second | CPU, ms a second |")
    print("|---|---|---|---|")
    for rate in RATE, 48000:
        pieces = np.split(make_talk(seconds, rate), 10 * seconds)
        cpu = milliseconds(partial(feed, nsr.Detector(rate, **SPEECH), pieces), 3)
        for batch in 0.1, 0.5, 1, 2, 10, 30:
            detector = nsr.Detector(rate, backend="hip", batch_time=batch, **SPEECH)
            gpu = milliseconds(partial(feed, detector, pieces), 3)
            print(f"| {rate} Hz mono | {batch} s | {gpu / seconds:.3f} | {cpu / seconds:.3f} |")


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    with torch.inference_mode():
        time_batches(torch.from_numpy(make_talk(600)).cuda())
    print()
    time_streams()
