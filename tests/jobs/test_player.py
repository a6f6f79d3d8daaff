# SPDX-License-Identifier: LGPL-2.1-or-later
"""action=skip in playbin and playbin3, heard through a real GstAudioSink."""

import array
import threading
from functools import partial
from itertools import pairwise
from pathlib import Path

from pipelines import (
    MS,
    PATIENCE,
    RECIPES,
    Gst,
    Messages,
    PipelineCase,
    contents,
    cut,
    detector_in,
    frames,
    on_buffers,
    padded,
    recording,
    samples_from,
    time_of,
)
from support import RATE, ffmpeg, write_wav

SECONDS = 10
SOUNDS = [(1.5, 2.5), (4.5, 5.003), (7.5, 8.5)]
AUDIO = recording(SECONDS, SOUNDS)
REGIONS = padded(SOUNDS, SECONDS)
KEPT = sum(end - start for start, end in REGIONS)
FADE = frames(0.005)
DETECT = "nsrdetect threshold=-50"
SKIP = f"{DETECT} action=skip"
# The card plays as fast as it is fed, so to its clock any pause seems slow to decode. With this
# much in the buffer, that is no reason for the element to wait.
SPEAKER = "testspeaker buffer-time=300000"
EXACT_SEEK = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE


def between(first, last=SECONDS):
    """REGIONS, as far as they lie between these seconds."""
    clipped = [(max(start, frames(first)), min(end, frames(last))) for start, end in REGIONS]
    return [(start, end) for start, end in clipped if start < end]


class Playbin(PipelineCase):
    program = "playbin"

    def setUp(self):
        super().setUp()
        write_wav("talk.wav", AUDIO.tobytes())

    def open(self, audio_filter=SKIP, sink=SPEAKER, name="talk.wav"):
        self.player = self.launch(f"{self.program} uri={Path(name).resolve().as_uri()}")
        self.messages = Messages(self.player)
        filters = Gst.parse_bin_from_description(audio_filter, True)
        self.detector = detector_in(filters)
        self.sink = Gst.parse_launch(sink)
        self.player.set_property("audio-filter", filters)
        self.player.set_property("audio-sink", self.sink)
        self.heard = array.array("h")
        if sink.startswith("testspeaker"):
            self.sink.connect("playing", lambda _, audio: self.heard.frombytes(audio.get_data()))

    def preroll(self):
        """One start in a hundred of playbin3 1.22 never delivers a buffer, whatever the filter."""
        entered = threading.Event()
        on_buffers(self.detector.get_static_pad("sink"), lambda _: entered.set())
        for _ in range(PATIENCE):
            self.player.set_state(Gst.State.PAUSED)
            if entered.wait(1):
                break
            self.player.set_state(Gst.State.READY)
            entered.clear()
        self.reach(self.player, Gst.State.PAUSED)

    def play(self):
        if self.player.current_state < Gst.State.PAUSED:
            self.preroll()
        self.player.set_state(Gst.State.PLAYING)

    def listen(self):
        """Plays to the end, and returns all that the sound card has played."""
        self.play()
        self.wait_for(self.player)
        self.saved = self.detector.get_property("time-saved")
        self.player.set_state(Gst.State.NULL)
        self.assertEqual(self.messages.of_type(Gst.MessageType.WARNING), [])
        return self.heard

    def assert_plays(self, regions, audio=AUDIO):
        """These regions are heard from the first moment, with nothing between or after them."""
        heard, length = self.listen(), sum(end - start for start, end in regions)
        self.assertFalse(any(heard[length:]))
        self.assert_faded(heard[:length], audio, regions, FADE)

    def assert_heard_whole(self, heard, regions):
        for start, end in regions:
            self.assertTrue(AUDIO[start + FADE : end - FADE].tobytes() in heard.tobytes(), start)

    def seek(self, start, stop=None, flags=EXACT_SEEK, rate=1.0):
        edges = [Gst.SeekType.SET, time_of(frames(start))]
        edges += [Gst.SeekType.SET, time_of(frames(stop)) if stop else -1]
        self.assertTrue(self.player.seek(rate, Gst.Format.TIME, flags, *edges))

    def at_input(self, seconds, callback):
        """Calls back once, when the audio of that time is about to enter the element."""
        due = [callback]
        on_buffers(
            self.detector.get_static_pad("sink"),
            lambda buffer: due and buffer.pts >= seconds * Gst.SECOND and due.pop()(),
        )

    def switch_at(self, seconds, action):
        self.at_input(seconds, lambda: Gst.util_set_object_arg(self.detector, "action", action))

    def test_skip_pauses_in_a_player(self):
        (command,) = RECIPES["Skip pauses in a player"]
        audio = recording(SECONDS, SOUNDS, hiss=0)
        write_wav("talk.wav", audio.tobytes())
        self.shell(command)
        self.open(command.split("'")[1])
        self.assert_plays(REGIONS, audio)

    def test_joins_have_no_gap_and_no_resync(self):
        self.open()
        restarts = Gst.BufferFlags.DISCONT | Gst.BufferFlags.RESYNC
        flags = []
        on_buffers(self.sink.get_static_pad("sink"), lambda it: flags.append(it.get_flags()))
        self.assert_plays(REGIONS)
        self.assertFalse([each for each in flags[1:] if each & restarts])
        self.assertEqual(self.saved, time_of(len(AUDIO) - KEPT))
        self.assertEqual(self.messages.regions(), REGIONS)

    def test_joins_fade_although_no_fade_is_set(self):
        self.open(f"{SKIP} window-length=1 pad-before=0 pad-after=0")
        regions = [(frames(start), frames(end)) for start, end in SOUNDS]
        self.assert_plays(regions)
        join = regions[0][1] - regions[0][0]
        self.assertLess(max(map(abs, self.heard[join - 2 : join + 2])), 600)

    def test_position_and_duration_are_the_sources(self):
        self.open()
        source_frames = [frame for start, end in REGIONS for frame in range(start, end)]
        answers = []

        def ask(_sink, _audio):
            position = self.player.query_position(Gst.Format.TIME).cur
            duration = self.player.query_duration(Gst.Format.TIME).duration
            answers.append((len(self.heard), position, duration))

        self.sink.connect("playing", ask)
        self.preroll()
        query = Gst.Query.new_seeking(Gst.Format.TIME)
        self.assertTrue(self.player.query(query) and query.parse_seeking().seekable)
        self.listen()
        # A sink turns to the next segment while its buffer still plays the last.
        ahead = frames(0.35)
        answers = [answer for answer in answers if frames(0.05) < answer[0] < KEPT - ahead]
        self.assertGreater(len(answers), 300)
        for played, position, duration in answers:
            self.assertEqual(duration, SECONDS * Gst.SECOND)
            self.assertGreaterEqual(position, time_of(source_frames[played - frames(0.03)]))
            self.assertLessEqual(position, time_of(source_frames[played + ahead]))

    def test_flushing_seeks(self):
        for start, stop in [(2, None), (3.5, None), (0, 4.75), (1.75, 6.5), (9.5, None)]:
            with self.subTest(start=start, stop=stop):
                self.open()
                self.preroll()
                self.seek(start, stop)
                self.assert_plays(between(start, stop or SECONDS))

    def test_seeks_while_playing(self):
        self.open(sink="appsink sync=false max-buffers=1")
        self.player.use_clock(None)
        self.preroll()
        self.reach(self.player, Gst.State.PLAYING)
        for target in [4.75, 0, 6, 2]:
            with self.subTest(target):
                # Some pauses have been skipped, and audio is held, when the seek comes.
                self.seek(0)
                next(it for it in samples_from(self.sink) if it.get_buffer().pts > 4 * Gst.SECOND)
                self.seek(target)
                played = array.array("h")
                for sample in samples_from(self.sink):
                    segment, buffer = sample.get_segment(), sample.get_buffer()
                    running = segment.to_running_time(Gst.Format.TIME, buffer.pts)
                    self.assertEqual(running, time_of(len(played)))
                    self.assertEqual(
                        segment.to_stream_time(Gst.Format.TIME, buffer.pts), buffer.pts
                    )
                    played.frombytes(contents(buffer))
                self.assert_faded(played, AUDIO, between(target), FADE)

    def test_segment_seeks_loop_without_a_gap(self):
        self.open()
        self.preroll()
        self.seek(1, 6, EXACT_SEEK | Gst.SeekFlags.SEGMENT)
        self.player.set_state(Gst.State.PLAYING)
        for start, stop, flags in [(2, 4.75, Gst.SeekFlags.SEGMENT), (4, 9, Gst.SeekFlags.NONE)]:
            self.wait_for(self.player, Gst.MessageType.SEGMENT_DONE)
            self.seek(start, stop, Gst.SeekFlags.ACCURATE | flags)
        self.assert_plays(between(1, 6) + between(2, 4.75) + between(4, 9))

    def test_rates_through_scaletempo(self):
        # Where scaletempo comes first, the element hears the pauses at their new length.
        exact = f"{SKIP} pad-before=0 pad-after=0"
        for audio_filter in [f"{exact} ! scaletempo", f"scaletempo ! {exact}"]:
            for rate in [0.75, 2.0]:
                with self.subTest(audio_filter=audio_filter, rate=rate):
                    self.open(audio_filter)
                    self.preroll()
                    self.seek(0, rate=rate)
                    loud = [at for at, sample in enumerate(self.listen()) if abs(sample) > 100]
                    seconds = sum(end - start for start, end in SOUNDS) / rate
                    self.assertAlmostEqual(len(loud) / RATE, seconds, delta=0.15)
                    self.assertLess(loud[0], frames(0.1))
                    self.assertLess(max(b - a for a, b in pairwise(loud)), frames(0.1))
                    starts = self.messages.values("nsr-region", "start")[-len(SOUNDS) :]
                    for start, sound in zip(starts, SOUNDS, strict=True):
                        self.assertAlmostEqual(start, sound[0] * Gst.SECOND, delta=200 * MS)

    def test_gapless_track_changes(self):
        second = recording(3, [(0, 1), (2.5, 3)], seed=100)
        tracks = [write_wav("second.wav", second.tobytes()), "talk.wav"]
        self.open()
        self.player.connect(
            "about-to-finish",
            lambda it: tracks and it.set_property("uri", Path(tracks.pop(0)).resolve().as_uri()),
        )
        regions, offset = [], 0
        for audio, found in [
            (AUDIO, REGIONS),
            (second, padded([(0, 1), (2.5, 3)], 3)),
            (AUDIO, REGIONS),
        ]:
            regions += [(offset + start, offset + end) for start, end in found]
            offset += len(audio)
        self.assert_plays(regions, AUDIO + second + AUDIO)

    def test_next_track_follows_after_skipping_was_switched_off(self):
        tracks = [Path("talk.wav").resolve().as_uri()]
        self.open()
        self.switch_at(8, "pass")
        self.player.connect(
            "about-to-finish", lambda it: tracks and it.set_property("uri", tracks.pop())
        )
        self.assert_plays([*REGIONS[:2], (REGIONS[2][0], 2 * len(AUDIO))], AUDIO * 2)

    def test_ten_minute_blank(self):
        sounds = [(0, 1), (601, 602)]
        audio = recording(602, sounds)
        write_wav("talk.wav", audio.tobytes())
        self.open()
        self.assert_plays(padded(sounds, 602), audio)
        self.assertAlmostEqual(self.saved, 599.51 * Gst.SECOND, delta=MS)

    def play_on_alone(self, seconds):
        """Holds up the element, while the sink gets all it has sent and the card plays on."""
        self.wait_until(lambda: sum(self.under_way) == 0)
        # A serialized event gets in only when the last buffer is in the ring.
        marker = Gst.Event.new_custom(Gst.EventType.CUSTOM_DOWNSTREAM, Gst.Structure.new_empty("x"))
        self.sink.get_static_pad("sink").send_event(marker)
        until, done = len(self.heard) + frames(seconds), threading.Event()

        def on_playing(sink, _audio):
            if len(self.heard) >= until:
                sink.set_property("impatient", False)
                done.set()

        self.sink.connect("playing", on_playing)
        self.sink.set_property("impatient", True)
        done.wait(PATIENCE)

    def test_no_word_is_lost_if_a_pause_is_slow_to_decode(self):
        # Like an ALSA device, this card takes its audio 200 ms before the clock says so.
        for delay, seconds in [(0, 0.25), (0, 1), (0.2, 0.3), (0.2, 1)]:
            with self.subTest(delay=delay, seconds=seconds):
                self.open(sink=f"testspeaker delay={frames(delay)}")
                self.under_way = []
                sent, arrived = (
                    self.detector.get_static_pad("src"),
                    self.sink.get_static_pad("sink"),
                )
                on_buffers(sent, lambda _: self.under_way.append(1))
                on_buffers(arrived, lambda _: self.under_way.append(-1))
                self.at_input(4, partial(self.play_on_alone, seconds))
                self.assert_heard_whole(self.listen(), REGIONS)

    def test_a_file_without_sound_ends_at_once(self):
        write_wav("talk.wav", recording(SECONDS, []).tobytes())
        self.open()
        self.assert_plays([])
        self.assertEqual(self.saved, SECONDS * Gst.SECOND)

    def test_switching_while_playing(self):
        for attach_meta in ["true", "false"]:
            with self.subTest(attach_meta=attach_meta):
                self.open(f"{DETECT} action=pass attach-meta={attach_meta}")
                self.switch_at(2, "skip")
                self.switch_at(8, "pass")
                regions = [(0, REGIONS[0][1]), REGIONS[1], (REGIONS[2][0], len(AUDIO))]
                self.assert_plays(regions)
                self.assertEqual(self.saved, time_of(len(AUDIO) - len(cut(AUDIO, regions))))

    def test_switching_in_a_pause_loses_no_sound(self):
        self.open(f"{DETECT} action=pass")
        self.switch_at(3.5, "skip")
        self.switch_at(6.5, "pass")
        heard = self.listen()
        while not heard[-1]:
            heard.pop()
        self.assertEqual(time_of(len(heard)) + self.saved, SECONDS * Gst.SECOND)
        self.assertGreater(self.saved, Gst.SECOND)
        self.assert_heard_whole(heard, REGIONS)

    def test_pass_and_mute_follow_seeks(self):
        muted = array.array("h", bytes(2 * len(AUDIO)))
        for start, end in REGIONS:
            muted[start:end] = AUDIO[start:end]
        for action, expected in [("pass", AUDIO), ("mute", muted)]:
            self.open(f"{DETECT} action={action}", "appsink sync=false max-buffers=1")
            self.preroll()
            for target in [4.75, 0, 3.5, 2.003]:
                with self.subTest(action=action, target=target):
                    # The first seek to this target is interrupted while audio is held.
                    for _ in range(2):
                        self.reach(self.player, Gst.State.PLAYING)
                        self.seek(target)
                    played = [sample.get_buffer().copy() for sample in samples_from(self.sink)]
                    self.assertEqual(played[0].pts, time_of(frames(target)))
                    self.assert_same_audio(
                        b"".join(map(contents, played)), expected[frames(target) :].tobytes()
                    )

    def test_beside_video_the_picture_falls_behind(self):
        video = ["-f", "lavfi", "-i", f"testsrc=size=32x32:rate=5:duration={SECONDS}"]
        ffmpeg(*video, "-i", "talk.wav", "-c:v", "mjpeg", "-c:a", "pcm_s16le", "talk.mov")
        self.open(sink="appsink sync=false wait-on-eos=false", name="talk.mov")
        screen = Gst.parse_launch("appsink sync=false wait-on-eos=false")
        self.player.set_property("video-sink", screen)
        self.player.use_clock(None)
        self.play()
        audio, pictures = (list(samples_from(sink)) for sink in [self.sink, screen])
        self.assertEqual(sum(sample.get_buffer().get_size() for sample in audio), 2 * KEPT)
        shown = [
            sample.get_segment().to_running_time(Gst.Format.TIME, sample.get_buffer().pts)
            for sample in pictures
        ]
        self.assertEqual(shown, list(range(0, SECONDS * Gst.SECOND, 200 * MS)))

    def test_video_prerolls_in_a_pause(self):
        # The pictures fill the demuxer's queue before the first sound is read.
        video = ["-f", "lavfi", "-i", "color=size=640x480:rate=25:duration=2"]
        ffmpeg(*video, "-i", "talk.wav", "-c:v", "rawvideo", "-c:a", "pcm_s16le", "talk.mkv")
        self.open(name="talk.mkv")
        self.player.set_property("video-sink", Gst.parse_launch("fakesink"))
        self.preroll()
        self.assertEqual(self.player.query_duration(Gst.Format.TIME).duration, SECONDS * Gst.SECOND)


class Playbin3(Playbin):
    program = "playbin3"
    # In 1.22 it often fails to preroll a file with video, whatever the filter.
    test_beside_video_the_picture_falls_behind = None
    test_video_prerolls_in_a_pause = None
