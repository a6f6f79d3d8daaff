# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files as people have them, sound or broken."""

import gzip
import random
import socket
import struct
from pathlib import Path

from sounds import COVER, UNFADED, VIDEO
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
                self.nsr("squash", *UNFADED, name, "-fo", "out.flac")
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

    def test_tracks(self):
        options = ["-f", "lavfi", "-i", "sine=d=4:r=16000", "-map", "0", "-map", "1", "-c", "flac"]
        encode("two.mkv", *options, "-metadata:s:1", "language=fra")
        self.assertEqual(self.regions(*EXACT, "two.mkv"), BURSTS)
        self.assertEqual(self.regions("--track=2", "two.mkv"), [(0, FRAMES)])
        self.assertIn("track 1 of 2 (flac); --track", self.nsr("list", "two.mkv").err)
        self.assertIn("track 2 of 2 (flac, fra)", self.nsr("list", "--track=2", "two.mkv").err)
        self.assert_fails("no audio track 3, only 2", "list", "--track=3", "two.mkv")

    def test_big_endian_wav(self):
        fields = (36 + 2 * FRAMES, b"WAVEfmt ", 16, 1, 1, 16000, 32000, 2, 16, b"data", 2 * FRAMES)
        swapped = struct.pack(f">{FRAMES}h", *struct.unpack(f"<{FRAMES}h", samples()))
        Path("x.wav").write_bytes(struct.pack(">4sI8sIHHIIHH4sI", b"RIFX", *fields) + swapped)
        self.nsr("squash", *UNFADED, "x.wav", "-o", "out.wav")
        self.assert_same_audio(decode("out.wav"), select(decode("in.wav"), BURSTS))

    def test_compressed_audio_that_poses_as_pcm(self):
        dts = Path(encode("a.dts", "-ar", "44100", "-strict", "-2", channels=2)).read_bytes()
        Path("dts.wav").write_bytes(wav_header(len(dts), 2, 44100) + dts)
        self.assertEqual(self.regions("dts.wav"), self.regions("a.dts"))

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

    def test_wav_whose_header_was_last_updated_before_a_crash(self):
        Path("stale.wav").write_bytes(wav_header(8000) + samples())
        self.assertEqual(self.regions(*EXACT, "stale.wav"), BURSTS)
        chunk = b"iXML" + struct.pack("<I", 2 * FRAMES) + samples()
        Path("long-chunk.wav").write_bytes(Path("in.wav").read_bytes() + chunk)
        self.assertEqual(self.regions(*EXACT, "long-chunk.wav"), BURSTS)


class OnlyTheInput(ToolCase):
    def test_a_name_is_only_a_name(self):
        Path("http:").mkdir()
        for name in ["concat:a|b", "http://x", "a%d.wav", "pipe:0", "file:a", "a.m3u8", "a%d.png"]:
            with self.subTest(name):
                self.assertEqual(self.regions(*EXACT, write_wav(name)), BURSTS)

    def test_playlists_and_scripts_are_not_followed(self):
        encode("a.ts")
        server = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(server.close)
        server.setblocking(False)
        port = server.getsockname()[1]
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in [
            ("script.wav", "ffconcat version 1.0\nfile in.wav\n"),
            ("local.m3u8", playlist.format("a.ts")),
            ("remote.m3u8", playlist.format(f"http://127.0.0.1:{port}/a.ts")),
            ("call.wav", f"v=0\nc=IN IP4 127.0.0.1\nm=audio {port} RTP/AVP 0\n"),
        ]:
            with self.subTest(name):
                Path(name).write_text(text)
                self.assert_fails("not audio", "list", name)
                self.assert_fails("not audio", "list", "-", input=text.encode())
        self.assertRaises(BlockingIOError, server.accept)


class Unreadable(ToolCase):
    def assert_refused(self, name, cause):
        self.assert_fails(f"{name}: .*({cause})", "trim", name, "-fo", "out.wav")

    def test_each_cause_is_named(self):
        wav = Path("in.wav").read_bytes()
        ffmpeg(*VIDEO, "-c:v", "mpeg4", "mute.mkv")
        self.assert_refused("missing.wav", "No such file")
        self.assert_refused("mute.mkv", "no audio track")
        for name, content, cause in [
            ("empty.wav", b"", "is empty"),
            ("no-frames.wav", wav_header(0), "no audio"),
            ("text.wav", b"These are my notes.\n" * 50, "not audio"),
            ("noise.wav", random.Random(1).randbytes(5000), "not audio"),
            ("half-header.wav", wav[:30], "not audio|corrupt"),
            ("no-channels.wav", wav_header(4, channels=0) + bytes(4), "corrupt"),
            ("wide.wav", wav_header(514, channels=257) + bytes(514), "257 channels"),
            ("unknown.wav", wav[:20] + b"\x34\x12" + wav[22:], "no decoder"),
            ("phone.ul", wav[44:], "raw samples"),
            ("words.json", b'{"source":"a.wav","duration":1.5,"content":"yes"}', "not audio"),
            ("windows.txt", ("These are my notes.\r\n" * 500).encode("utf-16"), "not audio"),
        ]:
            with self.subTest(name):
                Path(name).write_bytes(content)
                self.assert_refused(name, cause)

    def test_empty_standard_input(self):
        self.assert_fails("standard input: is empty", "list", "-", input=b"")

    def test_a_folders_other_files_are_passed_over(self):
        Path("corpus").mkdir()
        mp3 = Path(encode("a.mp3")).read_bytes()
        Path("corpus/tagged").write_bytes(mp3)
        Path("corpus/plain.take1").write_bytes(Path("in.wav").read_bytes())
        Path("corpus/packed.x").write_bytes(gzip.compress(b"words" * 999))
        Path("corpus/archive.x").write_bytes(random.Random(1).randbytes(512) + mp3)
        found = {row["file"] for row in self.rows("corpus")}
        self.assertEqual(found, {"corpus/tagged", "corpus/plain.take1"})

    def test_other_files_go_on(self):
        result = self.nsr(
            "trim", "missing.wav", "in.wav", write_wav("b.wav"), "-o", "out", status=1
        )
        self.assertEqual(result.err.count("\n"), 1)
        self.assertEqual(sorted(path.name for path in Path("out").iterdir()), ["b.wav", "in.wav"])
