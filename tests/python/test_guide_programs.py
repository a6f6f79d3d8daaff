# SPDX-License-Identifier: LGPL-2.1-or-later
"""The migration guide's equivalents of sox, FFmpeg and GStreamer's elements, run beside them."""

import re
import subprocess
import unittest

from guide import ROWS, kept, row
from support import (
    RATE,
    SPEECH_RATE,
    TestCase,
    element_regions,
    naive_span,
    need_programs,
    noise,
    np,
    run_element,
    speech,
    to_s16,
)

need_programs("sox", "ffmpeg", "gst-launch-1.0")
QUIET, LOUD = -70, -15
SOUNDS = to_s16(
    noise((1, QUIET), (1, LOUD), (2.5, QUIET), (0.7, LOUD), (0.7, QUIET), (1, LOUD), (1, QUIET))
)
INPUTS = (SOUNDS, RATE), (speech(), SPEECH_RATE)


def pipe(command, x):
    done = subprocess.run(command.split(), input=x.tobytes(), capture_output=True, check=True)
    return np.frombuffer(done.stdout, np.int16), done.stderr.decode()


def sox(effects, x, rate):
    return kept(x, pipe(f"sox -D -t s16 -r {rate} -c 1 - -t s16 - {effects}", x)[0])


def ffmpeg(filters, x, rate):
    return pipe(f"ffmpeg -f s16le -ar {rate} -i - -af {filters} -f s16le -", x)


def element(description, x, rate):
    return kept(x, run_element(description, x, rate)[1])


class Guide(TestCase):
    def assert_a_window_earlier(self, theirs, properties, x, rate, trimmed=False):
        """Reversed audio is also cut a window sooner at its end."""
        window = rate // 50
        ours = element(f"nsrdetect {properties}", x, rate)
        self.assert_near(ours, theirs + np.array([-window, window if trimmed else 0]), 0.002 * rate)

    def test_every_whole_equivalent_names_its_threshold(self):
        whole = [ours for _, ours in ROWS if re.search("action=|nsr[.](regions|trim)", ours)]
        self.assertGreater(len(whole), 10)
        self.assertEqual([ours for ours in whole if "threshold=" not in ours], [])

    def test_sox_trims(self):
        effects, properties = row("1% reverse")
        for x, rate in INPUTS:
            self.assert_a_window_earlier(sox(effects, x, rate), properties, x, rate, trimmed=True)

    def test_sox_removes_pauses(self):
        effects, properties = row("silence 1 1s 1% -1 0.5 1%")
        for x, rate in INPUTS:
            self.assert_a_window_earlier(sox(effects, x, rate), properties, x, rate)

    def test_sox_shortens_pauses(self):
        effects, properties = row("-l 1 1s 1% -1 0.5 1%")
        self.assert_a_window_earlier(sox(effects, SOUNDS, RATE), properties, SOUNDS, RATE)
        x = to_s16(noise((1, LOUD), (0.3, QUIET), (1, LOUD), (1, QUIET)))
        self.assert_near(sox(effects, x, RATE) / RATE, [[0, 2.54]], 0.01)

    def test_sox_drops_the_start_of_a_phrase(self):
        x = to_s16(noise((1, QUIET), (0.04, LOUD), (0.1, QUIET), (1, LOUD)))
        self.assert_near(sox("silence 1 0.1 1%", x, RATE)[0, 0] / RATE, 1.14, 0.002)
        ours = element_regions("threshold=-40 min-sound=100000000 pad-before=0", x, RATE)
        self.assert_near(ours[0][0] / RATE, 0.98, 0.002)

    def test_sox_measures_channels_together(self):
        x = to_s16(np.stack([noise((1, -38.5)), noise((1, QUIET))], axis=1))
        command = f"sox -D -t s16 -r {RATE} -c 2 - -t s16 - silence 1 0.1 1%"
        self.assertEqual(len(pipe(command, x)[0]), 0)
        self.assertEqual(element_regions("threshold=-40", x, RATE), [[0, RATE]])

    def test_silenceremove_trims(self):
        filters, properties = row("areverse")
        for x, rate in INPUTS:
            theirs = kept(x, ffmpeg(filters, x, rate)[0])
            self.assert_a_window_earlier(theirs, properties, x, rate, trimmed=True)

    def test_silenceremove_removes_pauses(self):
        filters, properties = row("stop_duration=0.5")
        for x, rate in INPUTS:
            output, log = ffmpeg(filters, x, rate)
            padding = "" if re.search(r"libavfilter +[78]\.", log) else " pad-after=500000000"
            self.assert_a_window_earlier(kept(x, output), properties + padding, x, rate)

    def test_silencedetect(self):
        filters, properties = row("duration=2")
        x = to_s16(
            noise((3, -80), (1, LOUD), (1.9, -80), (1, LOUD), (2.1, -80), (1, LOUD), (3, -80))
        )
        times = re.findall(r"silence_(?:start|end): ([\d.]+)", ffmpeg(filters, x, RATE)[1])
        theirs = np.float64(times[1:5]).reshape(2, 2) * RATE
        self.assert_near(element_regions(properties, x, RATE), theirs, 1)

    def test_gstreamer_elements(self):
        """removesilence takes hiss for silence, so the sounds are tones here."""
        loud = np.convolve(np.abs(SOUNDS) > 100, np.ones(9), "same") > 0
        x = to_s16(
            0.3 * np.sin(np.arange(len(loud)) ** 1.1 / 50) * loud + noise((len(loud), -75), rate=1)
        )
        for name, setting in ("removesilence", "remove=true"), ("cutter", "leaky=true"):
            with self.subTest(name):
                theirs = element(
                    f"audiobuffersplit output-buffer-duration=1/100 ! {name} {setting}", x, RATE
                )
                ours = element(f"nsrdetect {row(setting)[1]}", x, RATE)
                self.assert_near(ours, theirs, 0.1 * RATE)

    def test_rpp_and_dali(self):
        x = speech()
        ((start, end),) = element_regions(row("fn.nonsilent_region(audio)")[1], x, SPEECH_RATE)
        self.assertEqual([start, end - start], naive_span(x / 32768))


if __name__ == "__main__":
    unittest.main()
