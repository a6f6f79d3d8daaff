#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""commands.py BUILD_DIR: times whole commands beside their peers, and prints a Markdown table.

The audio is synthetic speech between pauses, over noise at about -75 dB. Files are in the page
cache, outputs go to a new folder each time, and each figure is a median of wall-clock times.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import wave
from dataclasses import dataclass
from pathlib import Path

CLIPS = 1000
TEXT = "Most recordings are mostly silence. This one, alas, is no exception"

# The peers' nearest equivalents of our defaults.
SILENCEDETECT = "ffmpeg -v error -i {} -af silencedetect=n=-60dB:d=0.5 -f null -"
SILENCEREMOVE = (
    "ffmpeg -v error -i hour.wav -af silenceremove=start_periods=1:start_threshold=-60dB"
    ":stop_periods=-1:stop_threshold=-60dB:stop_duration=0.5 out/hour.wav"
)
SOX_SQUASH = "sox hour.wav out/hour.wav silence 1 0.02 -60d -1 0.5 -60d"
SOX_TRIM = 'sox "$f" "out/${f##*/}" silence 1 0.02 -60d reverse silence 1 0.02 -60d reverse'
SOX_LOOP = f"for f in clips/*.wav; do {SOX_TRIM}; done"
LAUNCH = (
    "gst-launch-1.0 -qm filesrc location=hour.wav ! wavparse ! nsrdetect attach-meta=false"
    " ! fakesink"
)


@dataclass
class Row:
    work: str
    command: str
    peers: dict[str, str]
    runs: int = 5


HOUR_PEER = {"ffmpeg `silencedetect`": SILENCEDETECT.format("hour.wav")}
ROWS = [
    Row("1 h of 48 kHz stereo WAV, gst-launch", LAUNCH, HOUR_PEER),
    Row("The same, `gst-nsr list`", "gst-nsr list hour.wav", HOUR_PEER),
    Row(
        "The same, `gst-nsr squash` to WAV",
        "gst-nsr squash hour.wav -o out/",
        {"ffmpeg `silenceremove`": SILENCEREMOVE, "sox `silence`": SOX_SQUASH},
        runs=3,
    ),
    Row(
        f"{CLIPS:,} clips of 2 to 6 s, 16 kHz mono, `gst-nsr trim --jobs=1`",
        "gst-nsr trim --jobs=1 clips/*.wav -o out/",
        {"a loop over sox": SOX_LOOP},
        runs=3,
    ),
    Row(
        f"The same with `--jobs={os.cpu_count()}`, the default here",
        "gst-nsr trim clips/*.wav -o out/",
        {"a loop over sox": SOX_LOOP},
        runs=3,
    ),
    Row(
        "One clip, `gst-nsr list`",
        "gst-nsr list clips/0.wav",
        {"ffmpeg `silencedetect`": SILENCEDETECT.format("clips/0.wav")},
        runs=21,
    ),
    Row(
        "One clip, `gst-nsr trim`",
        "gst-nsr trim clips/0.wav -o out/",
        {"sox `silence`": f"f=clips/0.wav; {SOX_TRIM}"},
        runs=21,
    ),
]


def shell(command: str) -> None:
    result = subprocess.run(
        command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if result.returncode:
        sys.exit(f"{command} failed:\n{result.stderr.decode()}")


def make_inputs() -> None:
    shell(f"espeak-ng -w speech.wav '{TEXT}'")
    shell("sox -R speech.wav -r 48000 -c 2 padded.wav gain -3 pad 1.5 1")
    shell("sox -R padded.wav -p synth whitenoise gain -70 | sox -R -m padded.wav -p -b 16 one.wav")
    shell("sox one.wav hour.wav repeat 1000 trim 0 3600")
    shell("sox -R one.wav -r 16000 -c 1 clip.wav trim 0.5")
    Path("clips").mkdir()
    generator = random.Random(1)
    with wave.open("clip.wav") as source:
        samples = source.readframes(source.getnframes())
        second = 2 * source.getframerate()
        for index in range(CLIPS):
            with wave.open(f"clips/{index}.wav", "wb") as clip:
                clip.setparams(source.getparams())
                length = 2 * generator.randrange(second * 3 // 4, second * 11 // 4)
                clip.writeframes(samples[:length] + samples[: second // 2])
    os.sync()


def median_seconds(command: str, runs: int) -> float:
    times = []
    for _ in range(runs):
        Path("out").mkdir()
        start = time.perf_counter()
        shell(command)
        times.append(time.perf_counter() - start)
        shutil.rmtree("out")
    return statistics.median(times)


def print_table() -> None:
    print("| Work | Time | Fastest peer | Its time | Ratio |\n|---|---|---|---|---|")
    peer_times: dict[str, float] = {}
    for row in ROWS:
        ours = median_seconds(row.command, row.runs)
        for command in row.peers.values():
            if command not in peer_times:
                peer_times[command] = median_seconds(command, row.runs)
        theirs, peer = min((peer_times[command], name) for name, command in row.peers.items())
        cells = [row.work, f"{ours:.3f} s", peer, f"{theirs:.3f} s", f"{theirs / ours:.1f}x"]
        print(f"| {' | '.join(cells)} |", flush=True)


def main(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PATH"] = f"{build / 'tools'}{os.pathsep}{os.environ['PATH']}"
        os.environ["GST_PLUGIN_PATH"] = str(build / "gst/nsrdetect")
        os.environ["GST_REGISTRY"] = f"{folder}/registry.bin"
        shell("gst-inspect-1.0 nsrdetect")
        make_inputs()
        print_table()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
