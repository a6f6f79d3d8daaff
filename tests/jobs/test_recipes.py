# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the commands of docs/recipes.md and README.md, with stand-ins for the sound card."""

import array
import re
import shlex
from pathlib import Path

import gi
from support import (
    BURSTS,
    DEFAULT_REGIONS,
    FRAMES,
    RATE,
    ROOT,
    FolderCase,
    commands,
    encode,
    ffmpeg,
    probe,
    samples,
    select,
    write_wav,
)

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)

SPEAKER = "fakesink"
# 1.9 seconds in real time, with a tone of 100 ms that starts at 0 s and at 1 s.
MICROPHONE = (
    "audiotestsrc is-live=true wave=ticks freq=1000 sine-periods-per-tick=100 "
    f"samplesperbuffer=160 num-buffers=190 ! audio/x-raw,format=S16LE,channels=1,rate={RATE}"
)
# Five minutes, as fast as they can be made.
DEAD_FEED = "audiotestsrc wave=silence samplesperbuffer=44100 num-buffers=300"
PATIENCE = 120 * Gst.SECOND


def read_recipes():
    sections = (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:]
    return {section.partition("\n")[0]: commands(section, "gst-launch-1.0") for section in sections}


RECIPES = read_recipes()


def without_devices(command, source=MICROPHONE):
    return command.replace("autoaudiosrc", source).replace("autoaudiosink", SPEAKER)


def pcm(path):
    return ffmpeg("-i", path, "-f", "s16le", "-ar", str(RATE), "-")


def time_of(frame):
    return frame * Gst.SECOND // RATE


def counts(field, text):
    return [int(count) for count in re.findall(rf" {field}=\(guint64\)(\d+)", text)]


def buffers_from(appsink):
    while sample := appsink.emit("try-pull-sample", PATIENCE):
        yield sample.get_buffer().copy()


def contents(buffer):
    return buffer.extract_dup(0, buffer.get_size())


def with_hum():
    """The test audio with a level of -66 dB in place of its zeros."""
    return array.array("h", (sample or 16 for sample in array.array("h", samples()))).tobytes()


class Recipes(FolderCase):
    def setUp(self):
        super().setUp()
        write_wav("talk.wav")

    def shell(self, command, source=MICROPHONE):
        script = without_devices(command, source)
        result = self.execute("bash", "-o", "pipefail", "-c", script, timeout=PATIENCE / Gst.SECOND)
        self.assertEqual(result.err, "")
        return result.out

    def launch(self, command):
        """The command's pipeline, in this process."""
        words = shlex.split(without_devices(command).replace("$PWD", str(Path.cwd())))
        pipeline = Gst.parse_launchv([word for word in words[1:] if not word.startswith("-")])
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        return pipeline

    def wait_for_eos(self, pipeline):
        ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
        message = pipeline.get_bus().timed_pop_filtered(PATIENCE, ends)
        self.assertEqual(message.type, Gst.MessageType.EOS)

    def test_every_recipe_has_a_test(self):
        for title in RECIPES:
            self.assertTrue(hasattr(self, "test_" + re.sub(r"\W", "_", title.lower())), title)

    def test_list_the_regions(self):
        (command,) = RECIPES["List the regions"]
        # Lossy codecs smear the edges, and MP3 adds a delay.
        files = {"wav": 0, "flac": 0, "mka": 0, "ogg": RATE // 20, "mp3": RATE // 6}
        for extension, tolerance in files.items():
            with self.subTest(extension):
                name = encode(f"list.{extension}", *(["-c:a", "flac"] * (extension == "mka")))
                output = self.shell(command.replace("talk.wav", name))
                for edge, field in enumerate(["start", "end"]):
                    found = counts(f"{field}-frame", output)
                    for frame, region in zip(found, DEFAULT_REGIONS, strict=True):
                        self.assertAlmostEqual(frame, region[edge], delta=tolerance)
                    self.assertEqual(counts(field, output), [time_of(frame) for frame in found])

    def test_shorten_pauses(self):
        for command in RECIPES["Shorten pauses"]:
            self.shell(command)
        expected = select(samples(), DEFAULT_REGIONS)
        for name in ["short.wav", "short.flac"]:
            self.assert_same_audio(pcm(name), expected)
            self.assertEqual(probe(name)["duration_ts"], len(expected) // 2)
        self.assertAlmostEqual(len(pcm("short.opus")), len(expected), delta=4)
        self.assertAlmostEqual(
            float(probe("short.opus")["duration"]), len(expected) / 2 / RATE, delta=0.01
        )

    def test_trim_both_ends(self):
        write_wav("talk.wav", with_hum())
        self.shell(*RECIPES["Trim both ends"])
        span = (DEFAULT_REGIONS[0][0], DEFAULT_REGIONS[-1][1])
        self.assert_same_audio(pcm("trimmed.wav"), select(with_hum(), [span]))

    def test_one_file_per_utterance(self):
        for command in RECIPES["One file per utterance"]:
            self.shell(command)
        for extension in ["wav", "flac"]:
            names = sorted(Path().glob(f"utterance-*.{extension}"))
            for name, region in zip(names, DEFAULT_REGIONS, strict=True):
                self.assert_same_audio(pcm(name), select(samples(), [region]))
                self.assertEqual(probe(name)["duration_ts"], region[1] - region[0])

    def test_silent_and_empty_input_give_valid_files(self):
        (trim,) = RECIPES["Trim both ends"]
        for data in [b"", bytes(2 * FRAMES)]:
            write_wav("talk.wav", data)
            for action in ["pass", "mute", "drop", "squash", "trim"]:
                with self.subTest(action=action, size=len(data)):
                    self.shell(trim.replace("action=trim", f"action={action}"))
                    written = Path("trimmed.wav").read_bytes()
                    size = int.from_bytes(written.partition(b"data")[2][:4], "little")
                    self.assertEqual(size, len(data) if action in ["pass", "mute"] else 0)
        self.shell(RECIPES["One file per utterance"][0])
        self.assertEqual(pcm("utterance-000.wav"), bytes(2))

    def test_voice_activated_recording(self):
        (command,) = RECIPES["Voice-activated recording"]
        self.shell(command)
        # Each tone has 20 ms of window and its padding on both sides, within the stream.
        seconds = (0.1 + 0.02 + 0.25) + (0.2 + 0.02 + 0.1 + 0.02 + 0.25)
        self.assertAlmostEqual(len(pcm("voice.wav")) / 2 / RATE, seconds, delta=0.015)

    def test_live_audio_reaches_a_syncing_sink_within_the_latency(self):
        (command,) = RECIPES["Voice-activated recording"]
        pipeline = self.launch(
            command.partition("wavenc")[0].replace("nsrdetect", "nsrdetect name=nsr")
            + "fakesink name=sink sync=true"
        )
        # The source's own timestamps stand for the clock, which a busy machine cannot upset.
        captured, waits = [], []

        def on_input(_pad, info):
            captured.append(info.get_buffer().pts + info.get_buffer().duration)
            return Gst.PadProbeReturn.OK

        def on_output(_pad, info):
            waits.append(captured[-1] - info.get_buffer().pts)
            return Gst.PadProbeReturn.OK

        for name, callback in [("nsr", on_input), ("sink", on_output)]:
            pad = pipeline.get_by_name(name).get_static_pad("sink")
            pad.add_probe(Gst.PadProbeType.BUFFER, callback)
        pipeline.set_state(Gst.State.PLAYING)
        self.wait_for_eos(pipeline)
        query = Gst.Query.new_latency()
        self.assertTrue(pipeline.query(query))
        self.assertGreater(max(waits), 200 * Gst.MSECOND)
        self.assertLessEqual(max(waits), query.parse_latency().min_latency)

    def test_live_stream_that_starts_silent_reaches_playing(self):
        for action in ["pass", "mute", "drop", "squash"]:
            for sink in ["appsink", "wavenc ! fakesink"]:
                with self.subTest(action=action, sink=sink):
                    source = "audiotestsrc is-live=true wave=silence"
                    pipeline = Gst.parse_launch(f"{source} ! nsrdetect action={action} ! {sink}")
                    pipeline.set_state(Gst.State.PLAYING)
                    state = pipeline.get_state(PATIENCE).state
                    pipeline.set_state(Gst.State.NULL)
                    self.assertEqual(state, Gst.State.PLAYING)

    def test_dead_air_alarm(self):
        output = self.shell(*RECIPES["Dead-air alarm"], source=DEAD_FEED)
        self.assertEqual(re.findall(r"nsr-\w+", output), ["nsr-alarm"])
        self.assertEqual(counts("start", output), [0])

    def test_mute_the_pauses_beside_video(self):
        write_wav("talk.wav", with_hum())
        recipes = RECIPES["Mute the pauses beside video"]
        for extension, command in zip(["mp4", "mkv"], recipes, strict=True):
            with self.subTest(extension):
                source, muted = f"talk.{extension}", f"muted.{extension}"
                video = ["-f", "lavfi", "-i", f"testsrc=size=64x64:duration={FRAMES / RATE}"]
                ffmpeg(*video, "-i", "talk.wav", "-c:v", "mpeg4", "-c:a", "libopus", source)
                self.shell(command)
                pictures = [ffmpeg("-i", name, "-an", "-f", "md5", "-") for name in (source, muted)]
                self.assertEqual(*pictures)
                audio = array.array("h", pcm(muted))
                loud = [frame for frame, sample in enumerate(audio) if abs(sample) > 3000]
                self.assertAlmostEqual(len(audio), FRAMES, delta=RATE // 15)
                self.assertAlmostEqual(loud[0], BURSTS[0][0], delta=RATE // 25)
                self.assertAlmostEqual(loud[-1], BURSTS[-1][1], delta=RATE // 25)
                pause = audio[DEFAULT_REGIONS[0][1] + RATE // 4 : DEFAULT_REGIONS[1][0] - RATE // 4]
                self.assertEqual(set(pause), {0})

    def test_utterances_for_a_recogniser(self):
        pipeline = self.launch(*RECIPES["Utterances for a recogniser"])
        pipeline.set_state(Gst.State.PLAYING)
        utterances, gathered = [], b""
        for buffer in buffers_from(pipeline.get_by_name("utterances")):
            field = buffer.get_custom_meta("GstNsrRegionMeta").get_structure().get_value
            self.assertEqual(field("first"), not gathered)
            gathered += contents(buffer)
            if field("last"):
                utterances.append((field("start"), gathered))
                gathered = b""
        self.assertTrue(
            utterances
            == [(time_of(region[0]), select(samples(), [region])) for region in DEFAULT_REGIONS]
        )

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
        self.assertEqual(starts, {time_of(start) for start, _ in DEFAULT_REGIONS})

    def test_in_a_player(self):
        (command,) = RECIPES["In a player"]
        self.shell(command)
        write_wav("talk.wav", with_hum())
        for action in ["pass", "mute"]:
            player = self.launch(command.replace("action=mute", f"action={action}"))
            sink = Gst.parse_launch("appsink sync=false max-buffers=1")
            player.set_property("audio-sink", sink)
            player.set_state(Gst.State.PLAYING)
            for target in [24000, 0, 40000, 12345]:
                with self.subTest(action=action, target=target):
                    self.assert_plays_from(player, sink, target, action)

    def assert_plays_from(self, player, sink, target, action):
        # The first seek to this target is interrupted while audio is held.
        for _ in range(2):
            self.assertEqual(player.get_state(PATIENCE).state, Gst.State.PLAYING)
            flags = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
            self.assertTrue(player.seek_simple(Gst.Format.TIME, flags, time_of(target)))
        played = list(buffers_from(sink))
        expected = bytearray(with_hum())
        if action == "mute":
            edges = [0, *(edge for region in DEFAULT_REGIONS for edge in region), FRAMES]
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                expected[2 * start : 2 * end] = bytes(2 * (end - start))
        self.assertEqual(played[0].pts, time_of(target))
        self.assert_same_audio(b"".join(map(contents, played)), expected[2 * target :])

    def test_readme(self):
        found = commands((ROOT / "README.md").read_text(), "gst-launch-1.0")
        self.assertTrue(found)
        for command in found:
            with self.subTest(command):
                for name in re.findall(r"filesrc location=(\S+)", command):
                    encode(name)
                self.shell(command)
                for name in re.findall(r"filesink location=(\S+)", command):
                    self.assertLess(0, len(pcm(name)))
