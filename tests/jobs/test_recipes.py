# SPDX-License-Identifier: LGPL-2.1-or-later
"""The commands of docs/recipes.md and README.md that work on files."""

import math
import os
import re
from array import array
from itertools import accumulate, pairwise
from pathlib import Path

from pipelines import (
    RECIPES,
    Gst,
    PipelineCase,
    buffers_from,
    contents,
    counts,
    cut,
    frames,
    noise,
    padded,
    pcm,
    recording,
    samples_of,
    stereo,
    time_of,
)
from support import RATE, ROOT, commands, ffmpeg, probe, write_wav

SECONDS = 5
SOUNDS = [(1, 1.501), (3.25, 4)]
TALK = recording(SECONDS, SOUNDS, hiss=0)
NOISY_TALK = recording(SECONDS, SOUNDS)
REGIONS = padded(SOUNDS, SECONDS)
FADE = frames(0.005)


def pieces(pattern):
    return [samples_of(name) for name in sorted(Path().glob(pattern))]


def regions_in(output):
    lines = "".join(re.findall("nsr-region.*", output))
    return list(zip(counts("start-frame", lines), counts("end-frame", lines), strict=True))


def with_hum(audio, pitch, level):
    turn = 2 * math.pi * pitch / RATE
    hum = [round(level * math.sin(turn * frame)) for frame in range(RATE)]
    return array("h", (sample + hum[frame % RATE] for frame, sample in enumerate(audio)))


class Recipes(PipelineCase):
    def setUp(self):
        super().setUp()
        write_wav("talk.wav", TALK.tobytes())

    def assert_pieces(self, pattern, audio, regions):
        found = pieces(pattern)
        self.assertEqual([len(piece) for piece in found], [end - start for start, end in regions])
        self.assert_same_audio(sum(found, array("h")), cut(audio, regions))

    def test_every_recipe_has_a_test(self):
        tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
        self.assertEqual([title for title in RECIPES if f'RECIPES["{title}"]' not in tests], [])

    def test_list_the_regions(self):
        (command,) = RECIPES["List the regions"]
        # Lossy codecs smear the edges, and MP3 adds a delay.
        files = {"wav": 0, "flac": 0, "mka": 0, "ogg": RATE // 20, "mp3": RATE // 6}
        for extension, tolerance in files.items():
            with self.subTest(extension):
                name = f"list.{extension}"
                ffmpeg("-i", "talk.wav", *(["-c:a", "flac"] * (extension == "mka")), name)
                output = self.shell(command.replace("talk.wav", name))
                for edge, field in enumerate(["start", "end"]):
                    found = counts(f"{field}-frame", output)
                    for frame, region in zip(found, REGIONS, strict=True):
                        self.assertAlmostEqual(frame, region[edge], delta=tolerance)
                    self.assertEqual(counts(field, output), [time_of(frame) for frame in found])

    def test_cue_points(self):
        output = self.shell(*RECIPES["Cue points"])
        self.assertEqual(regions_in(output), padded([(1, 4)], SECONDS, 0, 0))

    def test_a_stereo_call(self):
        # They interrupt each other, and one is silent for longer than a queue can hold.
        turns = {"left": [(0.5, 2), (11, 12)], "right": [(4, 5), (7, 8), (10, 11.5)]}
        sides = {side: recording(13, sounds, hiss=0) for side, sounds in turns.items()}
        write_wav("call.wav", stereo(*sides.values()).tobytes(), channels=2)
        listing, splitting = RECIPES["A stereo call with one speaker a side"]
        lines = self.shell(listing).splitlines()
        self.shell(splitting)
        for side, sounds in turns.items():
            own = "".join(line for line in lines if line.startswith(f'"{side}"'))
            self.assertEqual(regions_in(own), padded(sounds, 13))
            self.assert_pieces(f"{side}-*.wav", sides[side], padded(sounds, 13))

    def test_shorten_pauses(self):
        for command in RECIPES["Shorten pauses"]:
            self.shell(command)
        length = len(cut(TALK, REGIONS))
        for name in ["short.wav", "short.flac"]:
            self.assert_faded(samples_of(name), TALK, REGIONS, FADE)
            self.assertEqual(probe(name)["duration_ts"], length)
        self.assertAlmostEqual(len(samples_of("short.opus")), length, delta=2)
        self.assertAlmostEqual(float(probe("short.opus")["duration"]), length / RATE, delta=0.01)

    def test_hum_clicks_at_a_join_only_without_a_fade(self):
        audio = with_hum(TALK, 47, 400)
        write_wav("talk.wav", audio.tobytes())
        command = RECIPES["Shorten pauses"][0].replace("nsrdetect", "nsrdetect threshold=-30")
        command, steepest = command.replace("filesrc", "-m filesrc"), {}
        for fade in [0, FADE]:
            output = self.shell(command.replace("fade-time=5000000", f"fade-time={time_of(fade)}"))
            short, regions = samples_of("short.wav"), regions_in(output)
            self.assert_faded(short, audio, regions, fade)
            join = regions[0][1] - regions[0][0]
            near = range(join - 2 * FADE, join + 2 * FADE)
            steepest[fade] = max(abs(short[frame] - short[frame - 1]) for frame in near)
        # The hum's own steepest step is 8.
        self.assertGreater(steepest[0], 100)
        self.assertLess(steepest[FADE], 16)

    def test_every_action_fades_only_where_it_cuts(self):
        sounds = [(0, 1), (2, 2.5), (3.5, 4)]
        audio, fade = recording(4, sounds), frames(0.02)
        write_wav("talk.wav", audio.tobytes())
        regions = [(frames(start), frames(end)) for start, end in sounds]
        (command,) = RECIPES["Trim both ends"]
        # max-region adds cuts at which nothing is removed.
        settings = f"threshold=-50 window-length=1 pad-before=0 pad-after=0 max-region={3 * 10**8}"
        for action in ["pass", "mute", "drop", "squash", "trim", "split"]:
            with self.subTest(action):
                faded = f"action={action} fade-time={time_of(fade)} {settings}"
                self.shell(command.replace("action=trim", faded))
                output = samples_of("trimmed.wav")
                if action in ["pass", "trim"]:
                    self.assert_same_audio(output, audio)
                    continue
                if action == "mute":
                    self.assertFalse(any(cut(output, [(RATE, 2 * RATE)])))
                    output = cut(output, regions)
                self.assert_faded(output, audio, regions, fade)
                for join in [frames(1), frames(1.5)]:
                    self.assertLess(max(map(abs, output[join - 4 : join + 4])), 600)

    def test_trim_both_ends(self):
        write_wav("talk.wav", NOISY_TALK.tobytes())
        self.shell(*RECIPES["Trim both ends"])
        self.assert_pieces("trimmed.wav", NOISY_TALK, [(REGIONS[0][0], REGIONS[-1][1])])

    def test_keep_only_speech(self):
        (command,) = RECIPES["Keep only speech"]
        model = os.environ.get("NSR_TONE_MODEL")
        if not model:
            self.skipTest("this build has no speech detector")
        Path("nsrdetect").mkdir()
        Path("nsrdetect/silero_vad.onnx").symlink_to(model)
        # To that model, speech is a tone of 1 kHz.
        voice, fan = with_hum(recording(2, []), 1000, 3000), noise(frames(3), 3000, seed=0)
        write_wav("meeting.wav", (fan + voice + fan).tobytes())
        self.shell(f"XDG_DATA_HOME=$PWD {command}")
        kept = samples_of("speech.wav")
        self.assertTrue(voice.tobytes() in kept.tobytes())
        self.assertAlmostEqual(len(kept), frames(2.45), delta=frames(0.1))

    def test_let_one_channel_decide(self):
        game = recording(SECONDS, [(0, SECONDS)], seed=9)
        write_wav("game.wav", stereo(TALK, game).tobytes(), channels=2)
        self.shell(*RECIPES["Let one channel decide"])
        expected = stereo(cut(TALK, REGIONS), cut(game, REGIONS))
        self.assert_same_audio(samples_of("short.wav"), expected)

    def test_mute_the_pauses_beside_video(self):
        write_wav("talk.wav", NOISY_TALK.tobytes())
        recipes = RECIPES["Mute the pauses beside video"]
        for extension, command in zip(["mp4", "mkv"], recipes, strict=True):
            with self.subTest(extension):
                source, muted = f"talk.{extension}", f"muted.{extension}"
                video = ["-f", "lavfi", "-i", f"testsrc=size=64x64:duration={SECONDS}"]
                ffmpeg(*video, "-i", "talk.wav", "-c:v", "mpeg4", "-c:a", "libopus", source)
                self.shell(command.replace("nsrdetect", "nsrdetect threshold=-50"))
                pictures = [ffmpeg("-i", name, "-an", "-f", "md5", "-") for name in (source, muted)]
                self.assertEqual(*pictures)
                audio = samples_of(muted)
                loud = [frame for frame, sample in enumerate(audio) if abs(sample) > 3000]
                self.assertAlmostEqual(len(audio), len(TALK), delta=RATE // 15)
                self.assertAlmostEqual(loud[0], frames(SOUNDS[0][0]), delta=RATE // 25)
                self.assertAlmostEqual(loud[-1], frames(SOUNDS[-1][1]), delta=RATE // 25)
                pause = audio[REGIONS[0][1] + RATE // 4 : REGIONS[1][0] - RATE // 4]
                self.assertEqual(set(pause), {0})

    def test_one_file_per_utterance(self):
        for command in RECIPES["One file per utterance"]:
            self.shell(command)
        for pattern in ["utterance-*.wav", "utterance-*.flac"]:
            self.assert_pieces(pattern, TALK, REGIONS)
            lengths = [probe(name)["duration_ts"] for name in sorted(Path().glob(pattern))]
            self.assertEqual(lengths, [end - start for start, end in REGIONS])

    def test_silent_and_empty_input_give_valid_files(self):
        (trim,) = RECIPES["Trim both ends"]
        for data in [b"", bytes(2 * len(TALK))]:
            write_wav("talk.wav", data)
            for action in ["pass", "mute", "drop", "squash", "trim"]:
                with self.subTest(action=action, size=len(data)):
                    self.shell(trim.replace("action=trim", f"action={action}"))
                    written = Path("trimmed.wav").read_bytes()
                    size = int.from_bytes(written.partition(b"data")[2][:4], "little")
                    self.assertEqual(size, len(data) if action in ["pass", "mute"] else 0)
        self.shell(RECIPES["One file per utterance"][0])
        self.assertEqual(pcm("utterance-000.wav"), bytes(2))

    def test_pieces_of_5_to_30_seconds(self):
        # Short phrases, a speech that is too long, and a word too far from the rest to be joined.
        sounds = [(1, 2), (3, 4), (5, 7), (9, 10), (12, 15), (17, 57), (100, 101)]
        audio = recording(102, sounds, hiss=0)
        write_wav("talk.wav", audio.tobytes())
        self.shell(*RECIPES["Pieces of 5 to 30 seconds"])
        first, second, speech, word = padded([(1, 7), (9, 15), (17, 57), (100, 101)], 102)
        middle = speech[0] + len(samples_of("piece-002.wav"))
        halves = [(speech[0], middle), (middle, speech[1])]
        self.assert_pieces("piece-*.wav", audio, [first, second, *halves, word])
        for start, end in halves:
            self.assertTrue(frames(5) <= end - start <= frames(30))

    def test_split_a_book_and_lose_nothing(self):
        audio = recording(24, [(1, 3), (4, 6), (9, 11), (17, 20)])
        write_wav("book.wav", audio.tobytes())
        self.shell(*RECIPES["Split a book and lose nothing"])
        edges = [frames(seconds) for seconds in [0, 7.5, 14, 24]]
        self.assert_pieces("part-*.flac", audio, list(pairwise(edges)))

    def test_split_a_record_side_into_tracks(self):
        # The first track has a rest of 2 s. The groove has hiss, rumble at -36 dB, and crackle.
        music = [(8, 28), (30, 70), (74, 136), (139, 200)]
        audio = recording(210, music, hiss=40)
        for click in [1, 71.5, 72.4, 137.5, 208]:
            audio[frames(click) : frames(click) + 3] = array("h", [3000, -3000, 1500])
        audio = with_hum(audio, 20, 700)
        write_wav("side.wav", audio.tobytes())
        self.shell(*RECIPES["Split a record side into tracks"])
        tracks = pieces("track-*.flac")
        start = audio.tobytes().index(tracks[0].tobytes()) // 2
        edges = list(accumulate(map(len, tracks), initial=start))
        self.assertEqual([round(2 * edge / RATE) / 2 for edge in edges], [3, 72, 137.5, 205])
        self.assert_same_audio(sum(tracks, array("h")), audio[edges[0] : edges[-1]])

    def utterances(self, command):
        pipeline = self.launch(command)
        pipeline.set_state(Gst.State.PLAYING)
        utterances, gathered = [], b""
        for buffer in buffers_from(pipeline.get_by_name("utterances")):
            field = buffer.get_custom_meta("GstNsrRegionMeta").get_structure().get_value
            self.assertEqual(field("first"), not gathered)
            gathered += contents(buffer)
            if field("last"):
                utterances.append((field("start"), gathered))
                gathered = b""
        return utterances

    def test_utterances_for_a_recogniser(self):
        (command,) = RECIPES["Utterances for a recogniser"]
        expected = [(time_of(start), TALK[start:end].tobytes()) for start, end in REGIONS]
        self.assertTrue(self.utterances(command) == expected)

        ffmpeg("-i", "talk.wav", "-af", "pan=stereo|c0=c0|c1=-1*c0", "-ar", "44100", "anti.flac")
        found = self.utterances(command.replace("talk.wav", "anti.flac"))
        for (start, audio), region in zip(found, REGIONS, strict=True):
            self.assertAlmostEqual(start, time_of(region[0]), delta=time_of(100))
            self.assertAlmostEqual(len(audio) // 2, region[1] - region[0], delta=200)

    def test_the_tail_of_a_resampler_is_no_utterance(self):
        (command,) = RECIPES["Utterances for a recogniser"]
        write_wav("cut-off.wav", recording(2, [(1, 2)], hiss=0).tobytes())
        ffmpeg("-i", "cut-off.wav", "-ar", "44100", "talk.wav")
        ((_, audio),) = self.utterances(command)
        self.assertAlmostEqual(len(audio) // 2, frames(1.22), delta=100)

    def test_meta_survives_conversion_and_resampling(self):
        (command,) = RECIPES["Utterances for a recogniser"]
        convert = "audioconvert ! audioresample ! audio/x-raw,channels=2,rate=8000 ! appsink"
        pipeline = self.launch(command.replace("appsink", convert))
        pipeline.set_state(Gst.State.PLAYING)
        starts = {
            meta.get_structure().get_value("start")
            for buffer in buffers_from(pipeline.get_by_name("utterances"))
            if (meta := buffer.get_custom_meta("GstNsrRegionMeta"))
        }
        self.assertEqual(starts, {time_of(start) for start, _ in REGIONS})

    def test_commands_of_the_other_pages(self):
        for page in ["README.md", "docs/element.md"]:
            found = commands((ROOT / page).read_text(), "gst-launch-1.0")
            self.assertTrue(found)
            for command in found:
                with self.subTest(command):
                    for name in set(re.findall(r"filesrc location=(\S+)", command)) - {"talk.wav"}:
                        ffmpeg("-i", "talk.wav", name)
                    self.shell(command)
                    for name in re.findall(r"filesink location=(\S+)", command):
                        self.assertLess(0, len(pcm(name)))
