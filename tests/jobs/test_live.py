# SPDX-License-Identifier: LGPL-2.1-or-later
"""Live feeds. Where the time matters, a test clock stands in, which a busy machine cannot upset."""

import os
import re
import time
from array import array

from pipelines import (
    CAPS,
    MS,
    RECIPES,
    Gst,
    GstCheck,
    Messages,
    PipelineCase,
    contents,
    counts,
    cut,
    detector_in,
    frames,
    on_buffers,
    padded,
    recording,
    samples_of,
    stereo,
    time_of,
)
from support import RATE, write_wav

# Five minutes, as fast as they can be made.
DEAD_FEED = "audiotestsrc wave=silence samplesperbuffer=44100 num-buffers=300"
SOUND_DB, HISS_DB = -11, -68
PERIOD = frames(0.02)


def sound(seconds):
    return recording(seconds, [(0, seconds)])


def hiss(seconds):
    return recording(seconds, [])


class Recipes(PipelineCase):
    def test_voice_activated_recording(self):
        self.shell(*RECIPES["Voice-activated recording"])
        # Each tone has 20 ms of window and its padding on both sides, within the stream.
        seconds = (0.1 + 0.02 + 0.25) + (0.2 + 0.02 + 0.1 + 0.02 + 0.25)
        self.assertAlmostEqual(len(samples_of("voice.wav")) / RATE, seconds, delta=0.015)

    def test_record_one_voice_command(self):
        (command,) = RECIPES["Record one voice command"]
        audio = recording(6, [(0.5, 0.51), (2, 2.5), (2.8, 3), (4.5, 5)], hiss=0)
        write_wav("said.wav", audio.tobytes())
        self.shell(command, source="filesrc location=said.wav ! wavparse")
        self.assert_same_audio(samples_of("command.wav"), cut(audio, padded([(2, 3)], 6)))

        endless = "audiotestsrc is-live=true wave=ticks freq=1000 sine-periods-per-tick=100"
        self.shell(command, source=f"{endless} samplesperbuffer=160 ! {CAPS}")
        self.assertAlmostEqual(len(samples_of("command.wav")) / RATE, 0.37, delta=0.015)

    def test_dead_air_alarm(self):
        output = self.shell(RECIPES["Dead-air alarm"][0], source=DEAD_FEED)
        self.assertEqual(re.findall(r"nsr-\w+", output), ["nsr-alarm"])
        self.assertEqual(counts("start", output), [0])

    def test_pipe_that_stays_open_and_empty(self):
        reader, writer = os.pipe()
        for end in [reader, writer]:
            self.addCleanup(os.close, end)
        os.write(writer, sound(1).tobytes())
        source = f"fdsrc fd={reader} ! rawaudioparse sample-rate={RATE} num-channels=1"
        command = RECIPES["Dead-air alarm"][0].replace("120000000000", str(300 * MS))
        pipeline = self.launch(command, source)
        messages = Messages(pipeline)
        pipeline.set_state(Gst.State.PLAYING)
        since = time_of(frames(1) + 319)
        self.wait_until(lambda: since in messages.values("nsr-alarm", "start"))

    def test_one_dead_channel(self):
        audio = stereo(sound(125), sound(2) + hiss(123))
        write_wav("feed.wav", audio.tobytes(), channels=2)
        output = self.shell(*RECIPES["One dead channel"], "filesrc location=feed.wav ! wavparse")
        self.assertRegex(output, r'\A"right".*\n\Z')
        self.assertEqual(counts("start", output), [time_of(frames(2) + 319)])

    def test_stream_that_starts_silent_reaches_playing(self):
        for action in ["pass", "mute", "drop", "squash", "skip"]:
            for sink in ["appsink", "wavenc ! fakesink"]:
                with self.subTest(action=action, sink=sink):
                    source = "audiotestsrc is-live=true wave=silence"
                    pipeline = self.launch(f"{source} ! nsrdetect action={action} ! {sink}")
                    self.reach(pipeline, Gst.State.PLAYING)
                    pipeline.set_state(Gst.State.NULL)


class FeedCase(PipelineCase):
    """A live source that the test feeds in buffers of 20 ms, each at its time on the clock."""

    def start(self, settings):
        self.pipeline = self.launch(
            f"appsrc name=source is-live=true format=time caps={CAPS} ! nsrdetect {settings} ! "
            "fakesink name=sink sync=false async=false"
        )
        self.detector = detector_in(self.pipeline)
        self.messages = Messages(self.pipeline)
        self.clock = GstCheck.TestClock.new()
        self.pipeline.use_clock(self.clock)
        self.position, self.entered, self.output, self.waits = 0, [], array("h"), []
        on_buffers(self.detector.get_static_pad("sink"), lambda it: self.entered.append(it.pts))
        on_buffers(self.pipeline.get_by_name("sink").get_static_pad("sink"), self.receive)
        self.reach(self.pipeline, Gst.State.PLAYING)

    def receive(self, buffer):
        self.output.frombytes(contents(buffer))
        self.waits.append(time_of(self.position) - buffer.pts)

    def run_timers(self):
        while self.clock.process_next_clock_id():
            pass

    def feed(self, audio):
        for first in range(0, len(audio), PERIOD):
            buffer = Gst.Buffer.new_wrapped(audio[first : first + PERIOD].tobytes())
            buffer.pts, buffer.duration = time_of(self.position), time_of(PERIOD)
            self.position += PERIOD
            self.clock.advance_time(buffer.duration)
            self.run_timers()
            if self.entered:
                self.pipeline.get_by_name("source").get_static_pad("src").push(buffer)
                continue
            # The source sends the caps and the segment with the first buffer. The rest go round
            # its queue, so that the element has dealt with each when the clock moves on.
            self.pipeline.get_by_name("source").emit("push-buffer", buffer)
            self.wait_until(lambda: self.entered)

    def stall(self, seconds):
        """Nothing comes for this long, and the audio of that time is lost."""
        self.position += frames(seconds)
        self.let_pass(seconds)

    def let_pass(self, seconds):
        for _ in range(round(seconds * 10)):
            self.clock.advance_time(100 * MS)
            self.run_timers()
            time.sleep(0.001)

    def expect(self, *names):
        """These are all the messages so far. The element may post from a thread of its own."""
        self.wait_until(lambda: self.run_timers() or len(self.messages.names()) >= len(names))
        self.assertEqual(self.messages.names(), list(names))

    def finish(self):
        self.pipeline.get_by_name("source").emit("end-of-stream")
        self.wait_for(self.pipeline)

    def latency(self):
        query = Gst.Query.new_latency()
        self.assertTrue(self.detector.get_static_pad("src").query(query))
        return query.parse_latency().min_latency

    def change(self, **settings):
        for name, value in settings.items():
            Gst.util_set_object_arg(self.detector, name.replace("_", "-"), str(value))


class Stalls(FeedCase):
    ALARM = f"threshold=-50 alarm-time={2 * Gst.SECOND}"

    def test_alarm_completes_the_open_region(self):
        for action in ["pass", "mute", "drop", "squash", "split"]:
            with self.subTest(action):
                self.start(f"{self.ALARM} action={action}")
                self.feed(sound(1))
                self.stall(1.8)
                self.expect("nsr-start")
                self.stall(0.6)
                self.expect("nsr-start", "nsr-region", "nsr-alarm")
                self.assert_same_audio(self.output, sound(1))
                (since,) = self.messages.values("nsr-alarm", "start")
                self.assertAlmostEqual(since, Gst.SECOND, delta=20 * MS)

    def test_one_alarm_for_each_stall(self):
        self.start(f"{self.ALARM} action=drop")
        outage = ["nsr-start", "nsr-region", "nsr-alarm"]
        for count in [1, 2]:
            self.feed(hiss(0.5) + sound(1))
            self.stall(7)
            self.expect(*outage * count)
        (_, first_end), (second_start, _) = self.messages.regions()
        self.assertLessEqual(first_end, frames(1.77))
        self.assertEqual(second_start, padded([(9, 10)], 10)[0][0])

    def test_silence_before_the_stall_counts(self):
        self.start(self.ALARM)
        self.feed(sound(1) + hiss(1.5))
        self.stall(0.3)
        self.expect("nsr-start", "nsr-region")
        self.stall(2)
        self.expect("nsr-start", "nsr-region", "nsr-alarm")
        (since,) = self.messages.values("nsr-alarm", "start")
        self.assertEqual(since, time_of(frames(1) + 319))

    def test_no_second_alarm_if_a_silent_feed_stalls(self):
        self.start(self.ALARM)
        self.feed(hiss(3))
        self.stall(5)
        self.feed(hiss(3))
        self.finish()
        self.expect("nsr-alarm", "nsr-summary")

    def test_feed_that_never_sends(self):
        self.start(self.ALARM)
        self.stall(1.8)
        self.expect()
        self.stall(0.6)
        self.expect("nsr-alarm")

    def test_late_audio_is_not_lost(self):
        self.start(f"{self.ALARM} action=drop")
        self.feed(sound(1))
        self.let_pass(3)
        self.expect("nsr-start", "nsr-region", "nsr-alarm")
        self.feed(sound(1))
        self.finish()
        self.assert_same_audio(self.output, sound(1) * 2)
        first, second = self.messages.regions()
        self.assertLessEqual(first[1], second[0])

    def test_times_follow_the_timestamps_when_the_feed_returns(self):
        # These regions close only after more silence than the stall was long.
        slow = ["min-silence=4000000000", "min-region=5000000000 max-region=30000000000"]
        for settings, lost in [("", 0), (slow[0], 3), (slow[1], 3)]:
            with self.subTest(settings):
                self.start(f"{self.ALARM} action=drop {settings}")
                self.feed(sound(1))
                self.let_pass(3)
                self.wait_until(lambda: self.run_timers() or self.messages.regions())
                self.position += frames(lost)
                self.feed(hiss(0.1) + sound(2))
                self.finish()
                starts, ends = (self.messages.values("nsr-region", it) for it in ["start", "end"])
                expected = max(ends[0], (0.88 + lost) * Gst.SECOND)
                self.assertAlmostEqual(starts[1], expected, delta=40 * MS)
                self.assertAlmostEqual(ends[1], (3.1 + lost) * Gst.SECOND, delta=40 * MS)

    def test_no_alarm_while_paused(self):
        self.start(self.ALARM)
        self.feed(sound(1))
        self.reach(self.pipeline, Gst.State.PAUSED)
        self.let_pass(10)
        self.reach(self.pipeline, Gst.State.PLAYING)
        self.let_pass(0.5)
        self.feed(sound(1))
        self.expect("nsr-start")
        self.stall(2.4)
        self.expect("nsr-start", "nsr-region", "nsr-alarm")

    def test_no_alarm_after_the_end(self):
        self.start(self.ALARM)
        self.feed(sound(1))
        self.finish()
        self.let_pass(5)
        self.expect("nsr-start", "nsr-region", "nsr-summary")

    def test_alarm_that_is_switched_on_during_a_stall(self):
        self.start("threshold=-50")
        self.feed(sound(1))
        self.change(alarm_time=2 * Gst.SECOND)
        self.stall(2.4)
        self.expect("nsr-start", "nsr-region", "nsr-alarm")


class Feed(FeedCase):
    SOUNDS = ((1, 2), (3.5, 4), (5.5, 6.5))
    AUDIO = recording(8, SOUNDS)

    def test_audio_leaves_within_the_reported_latency(self):
        settings = ["", "fade-time=50000000", "min-sound=300000000", "max-region=800000000"]
        for setting in [*settings, "keep-apart=true pad-after=2000000000", "min-region=2000000000"]:
            with self.subTest(setting):
                self.start(f"action=drop max-region=4000000000 {setting}" * bool(setting))
                self.feed(self.AUDIO)
                self.assertGreater(max(self.waits), 200 * MS)
                self.assertLessEqual(max(self.waits), self.latency() + time_of(PERIOD))

    def test_latency_at_the_defaults(self):
        for settings, milliseconds in [("", 290), ("threshold=-50", 270), ("attach-meta=false", 0)]:
            self.start(settings)
            self.feed(hiss(0.1))
            self.assertAlmostEqual(self.latency(), milliseconds * MS, delta=2 * MS)

    def test_max_region_does_not_delay_a_short_utterance(self):
        self.start("action=drop max-region=30000000000")
        self.feed(hiss(1) + sound(1) + hiss(0.6))
        self.assertAlmostEqual(self.latency(), 15.3 * Gst.SECOND, delta=50 * MS)
        self.expect("nsr-start", "nsr-region")
        self.assertEqual(len(self.output), frames(1.45) + 2 * 319)

    def test_stop_after(self):
        for action in ["pass", "drop", "squash", "split"]:
            with self.subTest(action):
                self.start(f"threshold=-50 action={action} stop-after=2")
                self.feed(self.AUDIO[: frames(4.6)])
                self.wait_for(self.pipeline)
                self.feed(self.AUDIO[frames(4.6) :])
                self.expect(*["nsr-start", "nsr-region"] * 2, "nsr-summary")
                regions = padded(self.SOUNDS[:2], 8)
                kept = [(0, regions[-1][1])] if action == "pass" else regions
                self.assert_same_audio(self.output, cut(self.AUDIO, kept))

    def test_messages_carry_levels(self):
        self.start(f"threshold=-50 alarm-time={Gst.SECOND}")
        softer = array("h", (sample // 10 for sample in sound(0.5)))
        self.feed(hiss(0.5) + softer + sound(0.5) + hiss(1.5) + softer)
        self.finish()
        for found, expected in zip(
            [
                *self.messages.values("nsr-region", "peak-db"),
                *self.messages.values("nsr-alarm", "level-db"),
            ],
            [SOUND_DB, SOUND_DB - 20, HISS_DB],
            strict=True,
        ):
            self.assertAlmostEqual(found, expected, delta=1.5)
        for level in self.messages.values("nsr-start", "level-db"):
            self.assertTrue(-50 <= level <= SOUND_DB - 18.5, level)

    def test_timing_changes_from_the_next_pause(self):
        self.start("threshold=-50 action=drop")
        self.feed(self.AUDIO[: frames(1.5)])
        before = len(self.messages.of_type(Gst.MessageType.LATENCY))
        self.change(pad_before=600 * MS, pad_after=100 * MS)
        self.feed(self.AUDIO[frames(1.5) :])
        self.assertGreater(len(self.messages.of_type(Gst.MessageType.LATENCY)), before)
        self.assertAlmostEqual(self.latency(), 620 * MS, delta=MS)
        self.finish()
        regions = self.messages.regions()
        self.assertEqual(regions[0][0], padded(self.SOUNDS, 8)[0][0])
        self.assertEqual(regions[1:], padded(self.SOUNDS[1:], 8, before=0.6, after=0.1))
        self.assert_same_audio(self.output, cut(self.AUDIO, regions))

    def test_action_changes_from_the_next_pause(self):
        self.start("threshold=-50 action=pass")
        for action, first, last in [("pass", 0, 1.5), ("drop", 1.5, 6), ("pass", 6, 8)]:
            self.change(action=action)
            self.feed(self.AUDIO[frames(first) : frames(last)])
        self.finish()
        regions = padded(self.SOUNDS, 8)
        self.assertEqual(self.messages.regions(), regions)
        kept = [(0, regions[0][1]), regions[1], (regions[2][0], frames(8))]
        self.assert_same_audio(self.output, cut(self.AUDIO, kept))

    def test_a_change_that_cannot_take_effect_is_refused(self):
        refused = {
            "window-length": 64,
            "reference": "peak",
            "action": "trim",
            "min-silence": -1,
            "highpass": 100,
            "backend": "hip",
        }
        self.start("threshold=-50 action=drop")
        for count, (name, value) in enumerate(refused.items()):
            with self.subTest(name):
                self.feed(self.AUDIO[frames(count) : frames(count + 0.5)])
                in_force = self.detector.get_property(name)
                self.change(**{name: value})
                self.assertEqual(self.detector.get_property(name), in_force)
                self.feed(self.AUDIO[frames(count + 0.5) : frames(count + 1)])
                warnings = self.messages.of_type(Gst.MessageType.WARNING)
                self.assertEqual(len(warnings), count + 1)
                self.assertIn(name, warnings[-1].parse_warning().gerror.message)
        self.feed(self.AUDIO[frames(len(refused)) :])
        self.finish()
        self.assert_same_audio(self.output, cut(self.AUDIO, padded(self.SOUNDS, 8)))
