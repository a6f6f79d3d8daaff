# SPDX-License-Identifier: LGPL-2.1-or-later
"""What trim, squash and split write."""

import wave
from pathlib import Path

from support import (
    BURSTS,
    DEFAULT_REGIONS,
    EXACT,
    RATE,
    ToolCase,
    decode,
    encode,
    files,
    probe,
    samples,
    select,
    write_wav,
)


class Outputs(ToolCase):
    def assert_holds(self, output, source, regions):
        self.assert_same_audio(decode(output), select(decode(source), regions))
        self.assertEqual(probe(output)["duration_ts"], sum(end - start for start, end in regions))

    def test_trim_keeps_inner_pauses(self):
        self.nsr("trim", "in.wav", "-o", "out.wav")
        with wave.open("out.wav") as output:
            kept = select(samples(), [(DEFAULT_REGIONS[0][0], DEFAULT_REGIONS[1][1])])
            self.assert_same_audio(output.readframes(output.getnframes()), kept)

    def test_split_numbers_its_files(self):
        for extension in ["wav", "FLAC"]:
            self.nsr("split", "in.wav", "-o", f"a.b.{extension}")
            for index, region in enumerate(DEFAULT_REGIONS):
                self.assert_holds(f"a.b-00{index}.{extension}", "in.wav", [region])
        self.assertEqual(len(files()), 5)

    def test_split_at_max_region_loses_nothing(self):
        self.nsr("split", *EXACT, "--max-region=300ms", "in.wav", "-o", "out/")
        pieces = [decode(path) for path in sorted(Path("out").iterdir())]
        self.assertLessEqual(max(map(len, pieces)), 0.3 * RATE * 8)
        self.assert_same_audio(b"".join(pieces), select(decode("in.wav"), BURSTS))

    def test_wav_keeps_the_depth(self):
        for codec, width in [("u8", 1), ("s24le", 3), ("s32le", 4), ("f32le", 3), ("f64le", 4)]:
            with self.subTest(codec):
                source = encode("a.wav", "-c:a", f"pcm_{codec}", width=width)
                self.nsr("squash", *EXACT, source, "-fo", "out.wav")
                self.assert_holds("out.wav", source, BURSTS)
                self.assertEqual(probe("out.wav")["codec_name"], f"pcm_{codec}")
                riff = Path("out.wav").read_bytes()
                self.assertEqual(int.from_bytes(riff[4:8], "little") + 8, len(riff))
                self.assertEqual(len(riff) % 2, 0)

    def test_flac_keeps_the_depth_both_ways(self):
        for codec, width in [("u8", 1), ("s16le", 2), ("s24le", 3)]:
            with self.subTest(codec):
                source = encode("a.wav", "-c:a", f"pcm_{codec}", channels=2, width=width)
                self.nsr("squash", *EXACT, source, "-fo", "out.flac")
                self.assertEqual(probe("out.flac")["bits_per_raw_sample"], str(8 * width))
                self.nsr("squash", "out.flac", "-fo", "out.wav")
                self.assert_holds("out.wav", source, BURSTS)
                self.assertEqual(probe("out.wav")["codec_name"], f"pcm_{codec}")

    def test_what_flac_cannot_hold_is_refused(self):
        encode("float.wav", "-c:a", "pcm_f32le")
        self.assert_fails("FLAC cannot hold 32-bit float", "trim", "float.wav", "-o", "out.flac")
        write_wav("wide.wav", channels=9)
        self.assert_fails("FLAC cannot hold .* 9 ch", "trim", "wide.wav", "-o", "out.flac")

    def test_channels_without_positions_keep_their_order(self):
        for channels, output in [(3, "o.wav"), (3, "o.flac"), (7, "o.flac"), (17, "o.wav")]:
            with self.subTest(channels=channels, output=output):
                self.nsr("squash", *EXACT, write_wav("a.wav", channels=channels), "-fo", output)
                self.assert_holds(output, "a.wav", BURSTS)

    def test_256_channels(self):
        sound = samples()[2 * 8000 : 2 * (8000 + 256 * 30)]
        write_wav("a.wav", bytes(512) + sound + bytes(512), channels=256)
        self.nsr("trim", *EXACT, "a.wav", "-o", "out.wav")
        self.assert_same_audio(Path("out.wav").read_bytes().partition(b"data")[2][4:], sound)

    def test_surround_is_never_mixed(self):
        for layout, channels in [("2.1", 3), ("5.1", 6), ("5.1(side)", 6), ("7.1", 8)]:
            with self.subTest(layout):
                encode("a.wav", "-af", f"channelmap=channel_layout={layout}", channels=channels)
                for output in ["out.wav", "out.flac"]:
                    self.nsr("squash", *EXACT, "a.wav", "-fo", output)
                    self.assert_holds(output, "a.wav", BURSTS)
                self.assertEqual(probe("out.wav")["channel_layout"], layout)

    def test_flac_input_keeps_its_channel_order(self):
        for channels in range(3, 9):
            with self.subTest(channels):
                encode("a.flac", "-v", "fatal", channels=channels)
                self.nsr("squash", *EXACT, "a.flac", "-fo", "out.wav")
                self.assert_holds("out.wav", "a.flac", BURSTS)

    def test_opus_has_the_right_length(self):
        for rate, channels in [(16000, 1), (44100, 2), (48000, 6), (16000, 3)]:
            with self.subTest(rate=rate, channels=channels):
                source = encode("a.wav", "-ar", str(rate), channels=channels)
                self.nsr("split", source, "-fo", "out.opus")
                for index, (start, end) in enumerate(self.regions(source)):
                    piece, frames = f"out-00{index}.opus", (end - start) * 48000 / rate
                    self.assertAlmostEqual(len(decode(piece)) / 8 / channels, frames, delta=3)

    def test_tags_carry_over(self):
        encode("a.flac", "-metadata", "title=Söng")
        for output in ["out.flac", "out.opus"]:
            self.nsr("trim", "a.flac", "-o", output)
            self.assertEqual(probe(output)["tags"]["TITLE"], "Söng")

    def test_change_of_rate_is_refused(self):
        links = [Path(encode("a.ogg", "-ar", rate)).read_bytes() for rate in ("44100", "48000")]
        Path("a.ogg").write_bytes(b"".join(links))
        self.assert_fails("changes from 44100 Hz", "trim", "a.ogg", "-o", "out.wav")

    def test_folder_keeps_the_format_where_it_can(self):
        self.nsr("trim", "in.wav", encode("b.flac"), encode("c.mp3"), "-o", "new/out")
        self.assertEqual(files()[3:], ["new/out/b.flac", "new/out/c.wav", "new/out/in.wav"])
