# SPDX-License-Identifier: LGPL-2.1-or-later
"""RTP and HTTP feeds that lose packets, jitter or die. All traffic stays on the loopback."""

import http.server
import random
import re
import socket
import subprocess
import threading

from pipelines import (
    MS,
    PATIENCE,
    RECIPES,
    Gst,
    GstCheck,
    Messages,
    PipelineCase,
    buffers_from,
    contents,
    detector_in,
    on_buffers,
    recording,
)
from support import ffmpeg, write_wav

_, RTP_RECIPE, HTTP_RECIPE = RECIPES["Dead-air alarm"]
ALARM_TIME = "alarm-time=120000000000"
OUTAGE = ["nsr-start", "nsr-region", "nsr-alarm"]


class Rtp(PipelineCase):
    def packets(self, seconds, milliseconds=20, wave="sine"):
        sender = self.launch(
            f"audiotestsrc wave={wave} samplesperbuffer=48000 num-buffers={seconds} ! "
            f"audio/x-raw,rate=48000 ! opusenc complexity=0 frame-size={milliseconds} ! "
            "rtpopuspay ! appsink name=sink sync=false"
        )
        sender.set_state(Gst.State.PLAYING)
        return [contents(buffer) for buffer in buffers_from(sender.get_by_name("sink"))]

    def listen(self):
        """The recipe on a free port, with a short alarm. Returns a function that sends to it."""
        command = RTP_RECIPE.replace("port=5004", "name=source address=127.0.0.1 port=0")
        receiver = self.launch(command.replace(ALARM_TIME, f"alarm-time={Gst.SECOND}"))
        self.messages = Messages(receiver)
        self.reach(receiver, Gst.State.PLAYING)
        sender = socket.socket(type=socket.SOCK_DGRAM)
        self.addCleanup(sender.close)
        sender.connect(("127.0.0.1", receiver.get_by_name("source").get_property("port")))
        return sender.send

    def alarms_after_sound(self):
        """A busy machine may delay the sender's first packet, which rightly raises an alarm."""
        names = self.messages.names()
        return names[names.index("nsr-start") :] if "nsr-start" in names else []

    def test_sender_that_dies_and_returns(self):
        packets, send = self.packets(1), self.listen()
        for count, burst in enumerate([packets[:10], packets[40:50]], start=1):
            for packet in burst:
                send(packet)
            self.wait_until(lambda count=count: len(self.alarms_after_sound()) >= 3 * count)
            self.assertEqual(self.alarms_after_sound(), OUTAGE * count)

    def test_sender_that_never_starts(self):
        self.listen()
        self.wait_until(self.messages.names)
        self.assertEqual(self.messages.names(), ["nsr-alarm"])

    def receive_over_a_bad_link(self, packets, milliseconds, settings):
        """One packet in 12 is lost, all jitter by up to 90 ms, and the sender's clock is slow."""
        command = RTP_RECIPE.replace(
            "udpsrc port=5004", "appsrc name=source is-live=true format=time"
        )
        command = re.sub(r"attach-meta.*" + ALARM_TIME, settings, command)
        receiver = self.launch(command.replace("fakesink", "fakesink name=sink"))
        self.messages, clock = Messages(receiver), GstCheck.TestClock.new()
        receiver.use_clock(clock)
        self.decoded, self.received = [], []
        for pad, buffers in [
            (detector_in(receiver).get_static_pad("sink"), self.decoded),
            (receiver.get_by_name("sink").get_static_pad("sink"), self.received),
        ]:
            on_buffers(pad, lambda it, to=buffers: to.append((it.pts, it.duration, contents(it))))
        self.reach(receiver, Gst.State.PLAYING)

        chance, source = random.Random(1), receiver.get_by_name("source")
        arrivals = [
            (round((1.002 * index * milliseconds + chance.uniform(0, 90)) * MS), packet)
            for index, packet in enumerate(packets)
            if chance.randrange(12) or not 5 < index < len(packets) - 5
        ]
        for arrival, packet in sorted(arrivals):
            buffer = Gst.Buffer.new_wrapped(packet)
            buffer.dts = arrival
            source.emit("push-buffer", buffer)
        source.emit("end-of-stream")
        # The clock moves on to each loss only when all that will arrive is in the jitter buffer.
        self.wait_until(lambda: source.get_property("current-level-bytes") == 0)

        def crank():
            waiting, timer = clock.peek_next_pending_id()
            if waiting:
                clock.set_time(max(clock.get_time(), Gst.Clock.id_get_time(timer)))
                clock.process_next_clock_id()
            return self.messages.of_type(Gst.MessageType.EOS)

        self.wait_until(crank)

    def test_tone_stays_one_region(self):
        for milliseconds in [20, 60]:
            with self.subTest(milliseconds):
                packets = self.packets(10, milliseconds)
                self.receive_over_a_bad_link(packets, milliseconds, "action=squash")
                ((start, end),) = self.messages.regions()
                self.assertAlmostEqual(end - start, 10 * 48000, delta=0.2 * 48000)
                decoded, received = (
                    [it[2] for it in each] for each in (self.decoded, self.received)
                )
                self.assert_same_audio(b"".join(received), b"".join(decoded))

    def test_alarm_comes_through_loss_and_jitter(self):
        packets = self.packets(10, 60, wave="silence")
        self.receive_over_a_bad_link(packets, 60, f"alarm-time={9 * Gst.SECOND}")
        self.assertEqual(self.messages.names(), ["nsr-alarm", "nsr-summary"])


class Http(PipelineCase):
    def setUp(self):
        """A server that sends two seconds of MP3, and then nothing until it is told to hang up."""
        super().setUp()
        write_wav("tone.wav", recording(2, [(0, 2)]).tobytes())
        stream = ffmpeg("-i", "tone.wav", "-b:a", "128k", "-f", "mp3", "-")
        hang_up = self.hang_up = threading.Event()

        class Station(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: audio/mpeg\r\n\r\n" + stream)
                hang_up.wait(PATIENCE)

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Station)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for cleanup in [server.server_close, server.shutdown, hang_up.set]:
            self.addCleanup(cleanup)
        address = f"http://127.0.0.1:{server.server_port}/live"
        self.command = HTTP_RECIPE.replace("http://radio.example/live", address)

    def read_until_the_end(self, program, sound, alarm):
        """What the program prints from the first sound on. The server hangs up after the alarm."""
        lines = []
        script = f"no_proxy=127.0.0.1 timeout {PATIENCE} {program}"
        with subprocess.Popen(["bash", "-c", script], stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                lines += [line] * bool(lines or re.match(sound, line))
                if lines and line.startswith(alarm):
                    self.hang_up.set()
        return lines

    def test_recipe(self):
        command = self.command.replace(ALARM_TIME, f"alarm-time={Gst.SECOND}")
        lines = self.read_until_the_end(command, "nsr-start", "nsr-alarm")
        names = [line.strip().partition(",")[0] for line in lines]
        self.assertEqual(names[:2] + names[-1:], ["nsr-start", "nsr-alarm", "Got EOS"])

    def test_example(self):
        source = re.search("souphttpsrc.*decodebin", self.command)[0]
        since = r"dead air since [12]\."
        lines = self.read_until_the_end(f"nsr-dead-air 1 '{source}'", since, "dead air")
        self.assertEqual(lines[-1:], ["the feed has ended\n"])
