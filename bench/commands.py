# SPDX-License-Identifier: LGPL-2.1-or-later
"""commands.py BUILD_DIR [WORD]: times whole commands beside their peers, as a Markdown table.

With WORD, only the rows that contain it. The speech is that of asterisk-core-sounds-fr-wav, with
pauses and faint room noise added, and the music is from wesnoth-1.16-music; both are made 48 kHz
stereo. An hour is six minutes ten times over. The inputs are made once, in the user's cache folder.
Files are in the page cache, outputs go to a new folder each time, and each figure is the median
wall-clock time of runs that take turns with the peer's.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import wave
from dataclasses import dataclass
from pathlib import Path

PROMPTS = Path("/usr/share/asterisk/sounds/fr_CA_f_June")
MUSIC = Path("/usr/share/games/wesnoth/1.16/data/core/music/knalgan_theme.ogg")
INPUTS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "nsrdetect/commands-1")
CLIPS = 1000
FFMPEG = "ffmpeg -v error -y"
# The options that make each format, for the inputs and for the peer's outputs.
FORMATS = {
    "MP3": "-b:a 128k",
    "M4A": "-b:a 128k",
    "Opus": "-b:a 64k",
    "FLAC": "",
    "WAV": "",
}

# The peers have no automatic threshold; this one suits the speech's noise.
SILENCEDETECT = f"{FFMPEG} -i {{}} -af silencedetect=n=-50dB:d=0.5 -f null -"
SILENCEREMOVE = (
    f"{FFMPEG} -i {{}} -af silenceremove=start_periods=1:start_threshold=-50dB"
    ":stop_periods=-1:stop_threshold=-50dB:stop_duration=0.5 {} {}"
)
SOX_TRIM = 'sox "$f" "$OUT/${f##*/}" silence 1 0.02 -50d reverse silence 1 0.02 -50d reverse'
SOX_LOOP = f"for f in clips/*.wav; do {SOX_TRIM}; done"


@dataclass
class Row:
    work: str
    command: str
    peer: str
    peer_command: str
    runs: int = 3


def listing(work: str, name: str, options: str = "", runs: int = 3) -> Row:
    command = f"gst-nsr list {options} {name}"
    return Row(work, command, "`silencedetect`", SILENCEDETECT.format(name), runs)


def squashing(kind: str) -> Row:
    name = f"speech.{kind.lower()}"
    peer = SILENCEREMOVE.format(name, FORMATS[kind], f"$OUT/{name}")
    work = f"`squash`, 6 min of speech, {kind} to {kind}"
    return Row(work, f"gst-nsr squash {name} -o $OUT", "`silenceremove`", peer, runs=1)


def trimming_clips(work: str, options: str) -> Row:
    return Row(work, f"gst-nsr trim {options} clips -o $OUT", "a loop over sox", SOX_LOOP, runs=1)


ROWS = [
    *(listing(f"`list`, 1 h of speech, {kind}", f"hour.{kind.lower()}") for kind in FORMATS),
    listing("`list`, 6 min of music, MP3", "music.mp3"),
    listing("`list`, 6 min of music, Ogg Vorbis", "music.ogg"),
    *(squashing(kind) for kind in FORMATS),
    trimming_clips(f"`trim`, {CLIPS:,} clips of 2 to 6 s, 16 kHz mono WAV", ""),
    trimming_clips("`trim --jobs=1`, the same clips", "--jobs=1"),
    listing("`list`, one of those clips", "clips/0.wav", runs=11),
    listing("`list --reference=peak`, 1 h of speech, WAV", "hour.wav", "--reference=peak", runs=1),
]


def shell(command: str) -> None:
    result = subprocess.run(
        command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if result.returncode:
        sys.exit(f"{command} failed:\n{result.stderr.decode()}")


def make_speech(generator: random.Random) -> None:
    with wave.open("prompts.wav", "wb") as talk:
        talk.setparams((1, 2, 8000, 0, "NONE", ""))
        for path in sorted(PROMPTS.glob("*.wav")):
            with wave.open(str(path)) as prompt:
                talk.writeframes(prompt.readframes(prompt.getnframes()))
            talk.writeframes(bytes(2 * generator.randrange(1000, 16000)))
    shell("sox -R prompts.wav -r 48000 -c 2 -b 24 dry.wav trim 0 360 gain -3")
    shell("sox -R -n -r 48000 -c 2 -b 24 room.wav synth 360 pinknoise pinknoise gain -56")
    shell("sox -R -m -v 1 dry.wav -v 1 room.wav -b 16 speech.wav")


def make_clips(generator: random.Random) -> None:
    shell("sox -R speech.wav -r 16000 -c 1 narrow.wav")
    Path("clips").mkdir(exist_ok=True)
    with wave.open("narrow.wav") as source:
        for index in range(CLIPS):
            source.setpos(generator.randrange(350 * 16000))
            with wave.open(f"clips/{index}.wav", "wb") as clip:
                clip.setparams(source.getparams())
                clip.writeframes(source.readframes(generator.randrange(2 * 16000, 6 * 16000)))


def make_inputs() -> None:
    generator = random.Random(1)
    make_speech(generator)
    make_clips(generator)
    for kind, options in FORMATS.items():
        extension = kind.lower()
        if kind != "WAV":
            shell(f"{FFMPEG} -i speech.wav {options} speech.{extension}")
        # FLAC numbers its frames, so they cannot just be repeated.
        copy = "" if kind == "FLAC" else "-c copy"
        shell(f"{FFMPEG} -stream_loop 9 -i speech.{extension} {copy} hour.{extension}")
    shell(f"{FFMPEG} -i {MUSIC} -t 360 -ar 48000 -b:a 192k music.mp3")
    shell(f"{FFMPEG} -i {MUSIC} -t 360 -ar 48000 -q:a 5 music.ogg")
    shell("rm prompts.wav dry.wav room.wav narrow.wav; sync; touch complete")


def measure(command: str) -> tuple[float, float]:
    """Wall-clock and processor seconds."""
    with tempfile.TemporaryDirectory() as os.environ["OUT"]:
        before, start = os.times(), time.perf_counter()
        shell(command)
        wall, after = time.perf_counter() - start, os.times()
    return wall, sum(after[2:4]) - sum(before[2:4])


def print_row(row: Row) -> None:
    runs = [(*measure(row.command), *measure(row.peer_command)) for _ in range(row.runs)]
    ours, our_cpu, theirs, their_cpu = (
        statistics.median(run[column] for run in runs) for column in range(4)
    )
    cells = [row.work, f"{ours:.3f} s", row.peer, f"{theirs:.3f} s", f"{theirs / ours:.1f}x"]
    print(f"| {' | '.join(cells)} | {our_cpu:.2f} s, {their_cpu:.2f} s |", flush=True)


def main(build: str, word: str = "") -> None:
    os.environ["PATH"] = f"{Path(build).resolve() / 'tools'}{os.pathsep}{os.environ['PATH']}"
    INPUTS.mkdir(parents=True, exist_ok=True)
    os.chdir(INPUTS)
    if not Path("complete").exists():
        make_inputs()
    shell("cat *.* clips/* >/dev/null")
    print("| Work | Time | Peer | Its time | Ratio | Processor time: ours, its |")
    print("|---|--:|---|--:|--:|--:|")
    for row in ROWS:
        if word in row.work:
            print_row(row)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
