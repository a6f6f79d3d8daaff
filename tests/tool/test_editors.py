# SPDX-License-Identifier: LGPL-2.1-or-later
"""Cut lists, rendered by ffmpeg and melt or read as CMX 3600 describes.

Each picture of the test video shows its own number in binary, and each burst of sound is a step to
a constant level, so a rendering shows exactly what was kept, and when.
"""

import array
import math
import random
import re
import subprocess
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

from support import BURSTS, EXACT, RATE, ToolCase, encode, ffmpeg, write_wav

NTSC = Fraction(30000, 1001)
WIDTH, HEIGHT, BITS = 64, 16, 16
LOUD = 8000
SETTINGS = [*EXACT, "--min-silence=0", "--threshold=-20"]
# After a seek, MLT's sound can be part of a frame out of place. This keeps the bursts apart.
MELT_PAD = 0.025
LOSSLESS = ["-c:v", "ffv1", "-c:a", "pcm_s16le"]
TIMECODE = r"(\d\d:[0-5]\d:[0-5]\d[:;]\d\d)"
EVENT = rf"(\d{{3,}})  AX {{7}}(B {{4}}|AA/V |A {{4}}|AA {{3}}) C {{8}}{' '.join([TIMECODE] * 4)}"


def seeded_bursts(count, rate):
    generator = random.Random(count)
    bursts, end = [], 0
    for _ in range(count):
        start = end + generator.randrange(rate * 12 // 100, rate * 15 // 100)
        end = start + generator.randrange(rate * 3 // 100, rate * 6 // 100)
        bursts.append((start, end))
    return bursts


def make_video(path, bursts, fps, rate, *options):
    sound = array.array("h", bytes(2 * (bursts[-1][1] + rate // 2)))
    for start, end in bursts:
        sound[start:end] = array.array("h", [LOUD]) * (end - start)
    Path("sound.raw").write_bytes(sound)
    pictures = b"".join(
        b"".join((b"\xff" if n >> bit & 1 else b"\0") * (WIDTH // BITS) for bit in range(BITS))
        * HEIGHT
        for n in range(math.ceil(len(sound) * fps / rate))
    )
    ffmpeg(
        *["-f", "rawvideo", "-pix_fmt", "gray", "-s", f"{WIDTH}x{HEIGHT}", "-framerate", str(fps)],
        *["-i", "-", "-f", "s16le", "-ar", str(rate), "-i", "sound.raw"],
        *[
            "-pix_fmt",
            "yuv420p",
            "-af",
            "asetnsamples=n=1024:p=0",
            *LOSSLESS,
            *options,
            f"file:{path}",
        ],
        data=pictures,
    )
    return path


def frame_numbers(path):
    data = ffmpeg("-i", path, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "gray", "-")
    cell = WIDTH // BITS
    return [
        sum((data[start + bit * cell + cell // 2] > 128) << bit for bit in range(BITS))
        for start in range(0, len(data), WIDTH * HEIGHT)
    ]


def heard_bursts(path):
    sound = array.array("h", ffmpeg("-i", path, "-ac", "1", "-f", "s16le", "-"))
    loud = bytes(sample > LOUD // 3 for sample in sound)
    return [match.span() for match in re.finditer(b"\1+", loud)]


def outward(bursts, fps, rate, shift=0):
    """The clips, as first frames and ends. The sound starts `shift` seconds after the picture."""
    return [
        (
            math.floor((Fraction(start, rate) + shift) * fps),
            math.ceil((Fraction(end, rate) + shift) * fps),
        )
        for start, end in bursts
    ]


def count_frames(timecode, fps):
    """Drop-frame counting skips two numbers a minute, but for every tenth minute."""
    hours, minutes, seconds, frames = map(int, re.split("[:;]", timecode))
    minutes += 60 * hours
    dropped = 2 * (minutes - minutes // 10) if ";" in timecode else 0
    return (60 * minutes + seconds) * round(fps) + frames - dropped


class EditorCase(ToolCase):
    def cut_list(self, form, source, *args):
        Path(f"cut.{form}").write_bytes(
            self.nsr("list", f"--format={form}", *SETTINGS, *args, source).stdout
        )
        return Path(f"cut.{form}")

    def render_with_ffmpeg(self, source, *args):
        # The option that reads it from a file has another name from ffmpeg 7 on.
        graph = self.cut_list("ffmpeg", source, *args).read_text()
        ffmpeg("-i", source, "-filter_complex", graph, *LOSSLESS, "cut.nut")
        return "cut.nut"

    def render_with_melt(self, source, rate):
        settings = ["vcodec=ffv1", "acodec=pcm_s16le", f"frequency={rate}", "channels=1"]
        pads = [f"--pad-{side}={MELT_PAD}" for side in ["before", "after"]]
        timeline = self.cut_list("mlt", source, *pads)
        command = ["melt", "-quiet", timeline, "-consumer", "avformat:cut.mkv", *settings]
        try:
            self.execute(*command, timeout=30)
        except subprocess.TimeoutExpired:
            # On a busy machine, melt 7.12 now and then waits for a thread that has ended.
            self.execute(*command, timeout=120)
        return "cut.mkv"

    def assert_melted(self, source, bursts, fps, rate):
        path = self.render_with_melt(source, rate)
        self.assert_rendered(path, bursts, fps, rate, pad=int(MELT_PAD * rate), slack=rate / fps)

    def assert_rendered(self, path, bursts, fps, rate, shift=0, pad=0, slack=0):
        clips = outward([(start - pad, end + pad) for start, end in bursts], fps, rate, shift)
        self.assertEqual(frame_numbers(path), [max(n, 0) for clip in clips for n in range(*clip)])
        heard = heard_bursts(path)
        position = 0
        for (start, stop), burst, (first, end) in zip(heard, bursts, clips, strict=True):
            expected = burst[0] + (shift + (position - first) / fps) * rate
            self.assertLessEqual(abs(start - expected), slack or 0.003 * rate)
            self.assertLessEqual(abs((stop - start) - (burst[1] - burst[0])), slack)
            position += end - first


class Rendering(EditorCase):
    def test_500_cuts(self):
        bursts = seeded_bursts(501, 48000)
        make_video("talk.nut", bursts, NTSC, 48000)
        self.assert_rendered(self.render_with_ffmpeg("talk.nut"), bursts, NTSC, 48000)
        self.assert_melted("talk.nut", bursts, NTSC, 48000)

    def test_other_rates(self):
        for fps, rate in [(Fraction(25), 44100), (Fraction(24000, 1001), 22050), (2 * NTSC, 8000)]:
            with self.subTest(fps=fps, rate=rate):
                bursts = seeded_bursts(20, rate)
                make_video("talk.nut", bursts, fps, rate)
                self.assert_rendered(self.render_with_ffmpeg("talk.nut"), bursts, fps, rate)

    def test_streams_that_start_apart(self):
        bursts = seeded_bursts(8, RATE)
        source = make_video("together.mkv", bursts, 25, RATE)
        for shift, first, late in [(2, "0:v", "1:a"), (-2, "0:a", "1:v")]:
            with self.subTest(shift):
                inputs = ["-i", source, "-itsoffset", "0.4", "-i", source]
                ffmpeg(*inputs, "-map", first, "-map", late, "-c", "copy", "talk.mkv")
                rendered = self.render_with_ffmpeg("talk.mkv")
                self.assert_rendered(rendered, bursts, 25, RATE, Fraction(shift, 5))

    def test_picture_that_changes_its_size(self):
        bursts = seeded_bursts(12, RATE)
        source = make_video("even.nut", bursts, 25, RATE)
        parts = [["-vf", "trim=end_frame=27"], ["-vf", "trim=start_frame=27,scale=128:32"]]
        codec = ["-c:v", "mjpeg", "-q:v", "2", "-fps_mode", "passthrough", "-f", "mjpeg", "-"]
        pictures = b"".join(ffmpeg("-i", source, *part, *codec) for part in parts)
        inputs = ["-f", "mjpeg", "-framerate", "25", "-i", "-", "-i", source]
        ffmpeg(*inputs, "-map", "0", "-map", "1:a", "-c", "copy", "talk.nut", data=pictures)
        rendered = self.render_with_ffmpeg("talk.nut")
        frames = [n for clip in outward(bursts, 25, RATE) for n in range(*clip)]
        # ffmpeg drops what is in the filters at the change, but nothing may come twice or late.
        shown = frame_numbers(rendered)
        self.assertEqual(shown, [n for n in frames if n in shown])
        self.assertEqual(shown[-5:], frames[-5:])
        filled = ["-af", "aresample=async=1:min_hard_comp=0.001:first_pts=0"]
        sound = ffmpeg("-i", rendered, *filled, "-f", "s16le", "-")
        self.assertAlmostEqual(len(sound) / 2 / RATE, len(frames) / 25, delta=0.002)

        graph = Path("cut.ffmpeg").read_text()
        steady = ["-reinit_filter", "0", "-i", "talk.nut", "-s", f"{WIDTH}x{HEIGHT}"]
        ffmpeg(*steady, "-filter_complex", graph, *LOSSLESS, "whole.nut")
        self.assert_rendered("whole.nut", bursts, 25, RATE)

    def test_chosen_track_without_a_picture(self):
        write_wav("zeros.wav", bytes(8000))
        ffmpeg("-i", "zeros.wav", "-i", "in.wav", "-map", "0", "-map", "1", *LOSSLESS, "two.nut")
        sound = ffmpeg("-i", self.render_with_ffmpeg("two.nut", "--track=2"), "-f", "s16le", "-")
        self.assertEqual(len(sound) // 2, sum(16 * math.ceil((b - a) / 16) for a, b in BURSTS))

    def test_name_stays_text_in_xml(self):
        bursts = seeded_bursts(2, RATE)
        name = make_video("a <b> & 'c' \"d\" 100% é.nut", bursts, 25, RATE)
        self.assert_melted(name, bursts, 25, RATE)
        resource = ElementTree.parse("cut.mlt").find("producer/property[@name='resource']")
        self.assertEqual(resource.text, str(Path(name).resolve()))

    def test_refusals(self):
        self.assert_fails("one input", "list", "--format=edl", "in.wav", "in.wav", status=2)
        self.assert_fails("must be a file", "list", "--format=mlt", "-", status=2)
        self.assert_fails("must be a file", "list", "--format=edl", "/dev/stdin", status=2)
        self.assert_fails("XML cannot hold", "list", "--format=mlt", write_wav("a\x01.wav"))
        silent = self.nsr("list", "--format=ffmpeg", write_wav("0.wav", bytes(8000)), status=1)
        self.assertEqual(silent.out, "")


class DecisionLists(EditorCase):
    def read_clips(self, source, fps, start="00:00:00:00"):
        """Checks the list's form, and that its timeline has no gaps."""
        header, *events = self.cut_list("edl", source).read_text().split("\n\n")
        self.assertEqual(
            header, f"TITLE: {source}\nFCM: {'' if ';' in start else 'NON-'}DROP FRAME"
        )
        clips, position = [], 0
        for number, event in enumerate(events, 1):
            line, comment = event.splitlines()
            self.assertEqual(comment, f"* FROM CLIP NAME: {source}")
            fields = re.fullmatch(EVENT, line).groups()
            first, end, record_first, record_end = (count_frames(t, fps) for t in fields[2:])
            self.assertEqual((int(fields[0]), record_first), (number, position))
            self.assertEqual(record_end - record_first, end - first)
            clips.append((first - count_frames(start, fps), end - count_frames(start, fps)))
            position = record_end
        return clips

    def test_source_timecodes(self):
        bursts = seeded_bursts(30, RATE)
        for fps, start in [(25, "10:00:00:00"), (NTSC, "00:59:58:00"), (NTSC, "01:00:58;00")]:
            with self.subTest(start):
                make_video("talk.mov", bursts, fps, RATE, "-c:v", "mpeg4", "-timecode", start)
                self.assertEqual(
                    self.read_clips("talk.mov", fps, start), outward(bursts, fps, RATE)
                )

    def test_regions_on_frames_gain_none_and_those_in_one_frame_join(self):
        make_video("talk.nut", [(1600, 3200), (8000, 8100), (8200, 9700)], 30, 48000)
        self.assertEqual(self.read_clips("talk.nut", 30), [(1, 2), (5, 7)])

    def test_last_clip_ends_with_the_picture(self):
        picture = ["-f", "lavfi", "-i", "color=s=16x16:r=25:d=1", "-c:v", "mpeg4"]
        ffmpeg("-f", "lavfi", "-i", "aevalsrc=0.5:d=1.02", *picture, "-c:a", "pcm_s16le", "a.mov")
        self.assertEqual(self.read_clips("a.mov", 25), [(0, 25)])

    def test_slides_keep_the_columns(self):
        make_video("talk.nut", BURSTS, 5, RATE)
        self.assertEqual(self.read_clips("talk.nut", 5), outward(BURSTS, 5, RATE))

    def test_rate_that_is_only_a_clock(self):
        make_video("talk.nut", BURSTS[:1], 1000, RATE)
        self.assertEqual(self.read_clips("talk.nut", 30), outward(BURSTS[:1], 30, RATE))

    def test_without_a_picture(self):
        self.assertEqual(self.read_clips(encode("a.flac"), 25), outward(BURSTS, 25, RATE))

    def test_more_events_than_the_format_allows(self):
        write_wav("many.wav", (b"\0\x40" * 100 + bytes(2 * 1180)) * 1000)
        result = self.nsr("list", "--format=edl", *SETTINGS, "many.wav")
        self.assertIn("\n1000  AX", result.out)
        self.assertIn("999", result.err)
