# SPDX-License-Identifier: LGPL-2.1-or-later
"""dali.py FILE FRAMES POWER: prints DALI's nanoseconds a sample on one CPU thread."""

import sys
import time
from typing import Any

import numpy
from nvidia.dali import Pipeline, fn

RUNS = 5


def best_seconds(clips: list[Any], reference_power: float) -> float:
    pipeline = Pipeline(
        len(clips), num_threads=1, device_id=None, exec_async=False, exec_pipelined=False
    )
    with pipeline:
        audio = fn.external_source(lambda: clips, no_copy=True)
        reference = {"reference_power": reference_power} if reference_power > 0 else {}
        pipeline.set_outputs(*fn.nonsilent_region(audio, **reference))
    pipeline.build()
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        pipeline.run()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    path, frames, power = sys.argv[1:]
    samples = numpy.fromfile(path, numpy.float32)
    clips = list(samples.reshape(-1, int(frames)))
    print(1e9 * best_seconds(clips, float(power)) / samples.size)


if __name__ == "__main__":
    main()
