# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files as people have them, sound or broken."""

import os
import random
from pathlib import Path

from support import (
    BURSTS,
    EXACT,
    FRAMES,
    ToolCase,
    decode,
    encode,
    ffmpeg,
    probe,
    samples,
    select,
    wav_header,
    write_wav,
)

VIDEO = ["-f", "lavfi", "-i", "testsrc=duration=4:size=64x48:rate=5"]
COVER = ["-f", "lavfi", "-i", "color=size=64x64:duration=0.04", "-c:v", "mjpeg"]
COVER += ["-disposition:v", "attached_pic", "-map", "0", "-map", "1", "-metadata", "title=Söng"]


class Readable(ToolCase):
    def assert_near_bursts(self, regions):
        """Lossy codecs smear and delay the sound."""
        self.assertEqual(len(regions), len(BURSTS))
        for region, burst in zip(regions, BURSTS, strict=True):
            self.assertAlmostEqual(region[0], burst[0], delta=2000)
            self.assertAlmostEqual(region[1], burst[1], delta=2000)

    def test_lossless_files_are_exact(self):
        for name, *options in [
            ("a.flac",),
            ("a.oga", "-c:a", "flac"),
            ("broadcast.wav", "-write_bext", "1", "-metadata", "title=odd"),
            ("big-endian.au",),
            ("cover.flac", *COVER),
            ("video.mkv", *VIDEO, "-c:v", "mpeg4", "-c:a", "flac"),
            ("video.avi", *VIDEO, "-c:v", "mpeg4", "-c:a", "pcm_s16le"),
            ("video.mov", *VIDEO, "-c:v", "mpeg4", "-c:a", "pcm_s16be"),
        ]:
            with self.subTest(name):
                self.assertEqual(self.regions(*EXACT, encode(name, *options)), BURSTS)
                self.nsr("squash", *EXACT, name, "-fo", "out.flac")
                self.assert_same_audio(decode("out.flac"), select(decode("in.wav"), BURSTS))

    def test_lossy_files_become_16_bit(self):
        for name, *options in [
            ("a.mp3",),
            ("cover.mp3", *COVER, "-write_id3v1", "1"),
            ("a.ogg", "-c:a", "libvorbis"),
            ("mulaw.wav", "-c:a", "pcm_mulaw"),
            ("video.webm", *VIDEO, "-c:v", "libvpx", "-c:a", "libvorbis"),
        ]:
            with self.subTest(name):
                self.assert_near_bursts(self.regions(*EXACT, encode(name, *options)))
                self.nsr("trim", name, "-fo", "out.wav")
                self.assertEqual(probe("out.wav")["codec_name"], "pcm_s16le")

    def test_rf64(self):
        # wavparse leaks the ds64 chunk.
        untraced = os.environ | {"GST_TRACERS": ""}
        name = encode("a.wav", "-rf64", "always")
        self.assertEqual(self.regions(*EXACT, name, env=untraced), BURSTS)

    def test_extension_does_not_matter(self):
        Path(encode("a.flac")).rename("a.wav")
        self.assertEqual(self.regions(*EXACT, "a.wav"), BURSTS)

    def test_id3_tag_before_a_wav(self):
        tag = b"ID3\x03\0\0\0\0\0\x20" + b"TIT2\0\0\0\x02\0\0\0a".ljust(32, b"\0")
        Path("tagged.wav").write_bytes(tag + Path("in.wav").read_bytes())
        self.assertEqual(self.regions(*EXACT, "tagged.wav"), BURSTS)

    def test_chunk_after_the_samples_is_no_sound(self):
        wav = Path("in.wav").read_bytes() + b"junk\x40\0\0\0" + b"\x55" * 64
        self.assertEqual(self.regions(*EXACT, "-", input=wav), BURSTS)

    def test_wrong_byte_rate_changes_no_time(self):
        for name in ["in.wav", encode("mulaw.wav", "-c:a", "pcm_mulaw")]:
            with self.subTest(name):
                wav = Path(name).read_bytes()
                Path(name).write_bytes(wav[:28] + (4000).to_bytes(4, "little") + wav[32:])
                self.assertEqual(self.regions(*EXACT, name), BURSTS)

    def test_first_audio_track(self):
        encode("two.mkv", "-f", "lavfi", "-i", "sine=d=4", "-map", "0", "-map", "1", "-c", "flac")
        self.assertEqual(self.regions(*EXACT, "two.mkv"), BURSTS)

    def test_chained_ogg(self):
        links = [Path(encode("a.ogg", "-serial_offset", n)).read_bytes() for n in "12"]
        Path("chain.ogg").write_bytes(b"".join(links))
        regions = self.regions(*EXACT, "chain.ogg")
        self.assert_near_bursts(regions[:2])
        self.assert_near_bursts([(start - FRAMES, end - FRAMES) for start, end in regions[2:]])

    def test_standard_input(self):
        for name in ["in.wav", encode("a.flac")]:
            with self.subTest(name), Path(name).open("rb") as file:
                self.assertEqual(self.regions(*EXACT, "-", stdin=file), BURSTS)
                for pipe in ["-", "/dev/stdin"]:
                    regions = self.regions(*EXACT, pipe, input=Path(name).read_bytes())
                    self.assertEqual(regions, BURSTS)

    def test_wav_is_read_as_far_as_it_goes(self):
        for claim in [0, 2 * FRAMES, 0x7FFF0000, 0x7FFFF000, 0xFFFFFFFF]:
            with self.subTest(claim):
                wav = wav_header(claim) + samples()[: 2 * 40123 + 1]
                Path("cut.wav").write_bytes(wav)
                expected = [BURSTS[0], (36000, 40123)]
                self.assertEqual(self.regions(*EXACT, "cut.wav"), expected)
                self.assertEqual(self.regions(*EXACT, "-", input=wav), expected)


class Unreadable(ToolCase):
    def assert_refused(self, name, cause):
        self.assert_fails(f"{name}: .*({cause})", "trim", name, "-fo", "out.wav")

    def test_each_cause_is_named(self):
        wav = Path("in.wav").read_bytes()
        Path("folder").mkdir()
        ffmpeg(*VIDEO, "-c:v", "mpeg4", "mute.mkv")
        self.assert_refused("missing.wav", "No such file")
        self.assert_refused("folder", "is a folder")
        self.assert_refused("mute.mkv", "no audio track")
        for name, content, cause in [
            ("empty.wav", b"", "is empty"),
            ("no-frames.wav", wav_header(0), "no audio"),
            ("text.wav", b"These are my notes.\n" * 50, "not audio"),
            ("noise.wav", random.Random(1).randbytes(5000), "not audio"),
            ("half-header.wav", wav[:30], "not audio"),
            ("no-channels.wav", wav_header(4, channels=0) + bytes(4), "corrupt.*no channels"),
        ]:
            with self.subTest(name):
                Path(name).write_bytes(content)
                self.assert_refused(name, cause)

    def test_empty_standard_input(self):
        self.assert_fails("standard input: is not audio.*data", "list", "-", input=b"")

    def test_damaged_flac_is_not_passed_off_as_whole(self):
        flac = Path(encode("a.flac")).read_bytes()
        middle = len(flac) * 2 // 3
        for name, content in [
            ("changed.flac", flac[:middle] + b"\x55" * 8 + flac[middle + 8 :]),
            ("wiped.flac", flac[:middle] + bytes(6000) + flac[middle + 6000 :]),
            ("cut.flac", flac[:middle]),
        ]:
            with self.subTest(name):
                Path(name).write_bytes(content)
                self.assert_refused(name, "corrupt")

    def test_demuxer_that_fails_at_once_never_hangs(self):
        ogg = bytearray(Path(encode("a.ogg")).read_bytes())
        ogg[50] ^= 1
        Path("a.ogg").write_bytes(ogg)
        result = self.nsr("list", *["a.ogg"] * 300, status=1)
        self.assertEqual(result.err.count("a.ogg: is corrupt"), 300)

    def test_missing_decoder(self):
        without = os.environ | {"GST_PLUGIN_FEATURE_RANK": "flacdec:0,avdec_flac:0"}
        for name in [encode("a.flac"), encode("a.mkv", *VIDEO, "-c:v", "mpeg4", "-c:a", "flac")]:
            with self.subTest(name):
                self.assert_fails(f"{name}: no decoder for .*FLAC", "list", name, env=without)

    def test_other_files_go_on(self):
        result = self.nsr(
            "trim", "missing.wav", "in.wav", write_wav("b.wav"), "-o", "out", status=1
        )
        self.assertEqual(result.err.count("\n"), 1)
        self.assertEqual(sorted(path.name for path in Path("out").iterdir()), ["b.wav", "in.wav"])
