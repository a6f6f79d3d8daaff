# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times are a player's, and audio that is missing or damaged is mentioned."""

import random
import re
from pathlib import Path

from sounds import VIDEO, WHOLE, make, seconds
from support import BURSTS, EXACT, RATE, ToolCase, decode, encode, ffmpeg

NEAR = ["--threshold=-25", "--window-time=2ms", "--pad-before=0", "--pad-after=0"]


def tone(path, length, *options):
    ffmpeg("-f", "lavfi", "-i", f"sine=d={length}:r={RATE}", *options, path)
    return path


class Times(ToolCase):
    def assert_times(self, name, expected, delta, *options):
        rows = self.rows(*NEAR, *options, name)
        found = [row[end] / 1e9 for row in rows for end in ["start", "end"]]
        self.assertEqual(len(found), len(expected), found)
        for time, wanted in zip(found, expected, strict=True):
            self.assertAlmostEqual(time, wanted, delta=delta)

    def test_codec_delay_is_left_out(self):
        names = {"a.mp3": "", "b.mp3": "-ar 8000", "a.m4a": "", "a.opus": "", "a.webm": ""}
        make("in.wav", names)
        for name in names:
            with self.subTest(name):
                self.assert_times(name, [0.5, 1, 2.25, 3], 0.012)

    def test_times_count_from_the_first_picture(self):
        for name in ["a.mp4", "a.ts", "a.mkv", "a.mpg"]:
            with self.subTest(name):
                ffmpeg(
                    *VIDEO, "-itsoffset", "1.5", "-i", "in.wav", "-ar", "48000", "-c:a", "mp2", name
                )
                self.assert_times(name, [2, 2.5, 3.75, 4.5], 0.012)

    def test_missing_time_is_silence(self):
        tone(
            "hole.mka",
            9,
            "-af",
            "aselect='not(between(t,2,7))'",
            "-c",
            "flac",
            "-frame_size",
            "1024",
        )
        self.assert_times("hole.mka", [0, 2.048, 7.04, 9], 0.005)
        for command in ["trim", "squash", "split"]:
            result = self.nsr(command, "--min-silence=6", "hole.mka", "-o", f"{command}/")
            self.assertIn("4.99 s of audio is missing, at 2.05 s", result.err)
            self.assertIn("kept 9.00 of 9.00 s", result.out)
            (output,) = Path(command).iterdir()
            self.assertAlmostEqual(seconds(output), 9, delta=0.002)
            self.assertFalse(any(decode(output)[8 * 3 * RATE : 8 * 7 * RATE]))

    def test_single_lost_packets_are_silence(self):
        tone("even.webm", 20)
        ffmpeg("-i", "even.webm", "-c", "copy", "-bsf", r"noise=drop=eq(mod(n\,100)\,80)", "a.webm")
        self.assertIn("0.20 s of audio is missing", self.nsr("trim", "a.webm", "-o", "out.wav").err)
        self.assertAlmostEqual(seconds("out.wav"), 20, delta=0.01)

    def test_a_clock_that_is_set_makes_no_hole(self):
        parts = [tone(f"{hours}.ts", 2, "-output_ts_offset", f"{hours}:00:00") for hours in (0, 5)]
        Path("a.ts").write_bytes(b"".join(Path(part).read_bytes() for part in parts))
        self.assertIn("clock jumps", self.nsr("trim", "a.ts", "-o", "out.wav").err)
        self.assertAlmostEqual(seconds("out.wav"), 4, delta=0.1)

    def test_jitter_and_drift_make_no_hole(self):
        whole = decode(tone("even.mka", 60, "-c", "pcm_s16le"))
        for stamps in [r"TS+45*eq(mod(N\,50)\,49)", "TS*1.005", "TS*0.995"]:
            with self.subTest(stamps):
                ffmpeg("-i", "even.mka", "-c", "copy", "-bsf", f"setts=ts={stamps}", "a.mka")
                self.assertNotIn("missing", self.nsr("trim", "a.mka", "-fo", "out.wav").err)
                self.assert_same_audio(decode("out.wav"), whole)

    def test_beside_a_picture_times_follow_the_drift(self):
        late = ["-af", "volume=4,adelay=59s", "-c:a", "pcm_s16le", "-bsf:a", "setts=ts=TS*1.005"]
        ffmpeg(*VIDEO, "-f", "lavfi", "-i", "sine=d=1", "-c:v", "mpeg4", *late, "a.mkv")
        self.assert_times("a.mkv", [59 * 1.005, 60 * 1.005], 0.035)


class Damage(ToolCase):
    def spoil(self, source, name, start, end, filling):
        """Between two fractions of the file."""
        data = Path(source).read_bytes()
        first, last = int(start * len(data)), int(end * len(data))
        Path(name).write_bytes(data[:first] + filling(last - first) + data[last:])
        return name

    def test_lost_audio_is_measured_and_placed(self):
        ffmpeg("-f", "lavfi", "-i", "anoisesrc=d=20:a=0.3:r=32000", "noise.wav")
        names = {
            "a.ac3": "",
            "a.mp3": "",
            "a.ogg": "-c libvorbis",
            "a.m4a": "",
            "a.aac": "",
            "a.ts": "",
        }
        make("noise.wav", names | {"a.mka": "-c flac -cluster_time_limit 200"})
        for source in [*names, "a.mka"]:
            for filling in [bytes, random.Random(1).randbytes]:
                with self.subTest(source, filling=filling):
                    name = self.spoil(source, f"bad-{source}", 0.4, 0.65, filling)
                    err = self.nsr("list", name).err
                    found = re.findall(r"([\d.]+) s of .*audio .*, at ([\d.]+) s", err)
                    self.assertAlmostEqual(sum(float(size) for size, _ in found), 5, None, err, 1.5)
                    self.assertAlmostEqual(min(float(at) for _, at in found), 8, None, err, 1.5)

    def test_file_that_ends_early(self):
        for name, *options in [
            ("a.mp3",),
            ("a.m4a", "-movflags", "+faststart"),
            ("a.webm",),
            ("a.wav",),
        ]:
            with self.subTest(name):
                self.spoil(tone(name, 20, *options), name, 0.5, 1, lambda _: b"")
                self.assertRegex(self.nsr("list", name).err, r"has (9|10)\.\d+ s .* gives 20")

    def test_joined_files_that_cannot_be_read_on(self):
        for first, second in [(tone("a.ogg", 5), tone("b.opus", 5)), (tone("a.wav", 5), "a.wav")]:
            joined = Path(first).read_bytes() + Path(second).read_bytes()
            Path("joined").write_bytes(joined)
            for name in ["joined", "-"]:
                with self.subTest(second, name=name):
                    self.assertRegex(self.nsr("list", name, input=joined).err, r"at 5\.0\d s")

    def test_aiff_whose_header_claims_too_little(self):
        aiff = Path(tone("a.aiff", 1)).read_bytes()
        Path("a.aiff").write_bytes(aiff + aiff[-32000:] * 2)
        self.assertRegex(self.nsr("list", "a.aiff").err, "at 1.00 s could not be read.* 2.00 s")

    def test_tags_among_the_frames_are_no_damage(self):
        ape = b"APETAGEX\xd0\7\0\0\x20" + bytes(19)
        for name, tail in [
            (encode("a.flac"), b"TAG" + bytes(125)),
            (encode("b.mp3", "-write_xing", "0"), ape + b"TAG" + bytes(125)),
            (encode("d.opus"), Path("d.opus").read_bytes()),
            (encode("c.mp3"), Path("c.mp3").read_bytes()),
        ]:
            with self.subTest(name):
                Path(name).write_bytes(Path(name).read_bytes() + tail)
                self.assertEqual(self.nsr("list", name).err, "")

    def test_damaged_flac_is_refused(self):
        for name, start, end, filling in [
            ("changed.flac", 0.66, 0.6601, lambda size: b"\x55" * size),
            ("wiped.flac", 0.66, 0.8, bytes),
            ("cut.flac", 0.66, 1, lambda _: b""),
        ]:
            with self.subTest(name):
                self.spoil(encode("a.flac"), name, start, end, filling)
                self.assert_fails(f"{name}: is corrupt.* at 2", "trim", name, "-o", "out.wav")

    def test_flac_cut_by_copy_is_whole(self):
        ffmpeg("-t", "3.2", "-i", encode("a.flac"), "-c", "copy", "cut.flac")
        self.assertEqual(self.regions(*EXACT, "cut.flac"), BURSTS)
        ffmpeg("-ss", "1.5", "-i", "a.flac", "-c", "copy", "late.flac")
        self.nsr("trim", *WHOLE, "late.flac", "-o", "out.wav")
        self.assert_same_audio(decode("out.wav"), decode("late.flac"))
