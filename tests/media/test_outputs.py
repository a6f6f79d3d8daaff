# SPDX-License-Identifier: LGPL-2.1-or-later
"""What trim, squash and split write."""

import struct
import subprocess
import wave
from pathlib import Path

from sounds import UNFADED, WHOLE, floats, make, seconds
from support import (
    BURSTS,
    DEFAULT_REGIONS,
    EXACT,
    RATE,
    ToolCase,
    decode,
    encode,
    ffmpeg,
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

    def test_wav_and_aiff_keep_the_depth(self):
        for codec, width in [("u8", 1), ("s24le", 3), ("s32le", 4), ("f32le", 3), ("f64le", 4)]:
            with self.subTest(codec):
                source = encode("a.wav", "-c:a", f"pcm_{codec}", width=width)
                self.nsr("squash", *UNFADED, source, "-fo", "out.wav")
                self.assert_holds("out.wav", source, BURSTS)
                self.assertEqual(probe("out.wav")["codec_name"], f"pcm_{codec}")
                riff = Path("out.wav").read_bytes()
                self.assertEqual(int.from_bytes(riff[4:8], "little") + 8, len(riff))
                self.assertEqual(len(riff) % 2, 0)
                self.nsr("squash", *UNFADED, source, "-fo", "out.aiff")
                self.assert_holds("out.aiff", source, BURSTS)
                self.assertEqual(probe("out.aiff")["bits_per_sample"], int(codec.strip("usfle")))

    def test_flac_keeps_the_depth_both_ways(self):
        for codec, width in [("u8", 1), ("s16le", 2), ("s24le", 3)]:
            with self.subTest(codec):
                source = encode("a.wav", "-c:a", f"pcm_{codec}", channels=2, width=width)
                self.nsr("squash", *UNFADED, source, "-fo", "out.flac")
                self.assertEqual(probe("out.flac")["bits_per_raw_sample"], str(max(8 * width, 16)))
                self.nsr("squash", "out.flac", "-fo", "out.wav")
                self.assert_holds("out.wav", source, BURSTS)
                self.assertEqual(probe("out.wav")["bits_per_sample"], max(8 * width, 16))

    def test_what_flac_cannot_hold_is_refused(self):
        encode("float.wav", "-c:a", "pcm_f32le")
        self.assert_fails("FLAC cannot hold 32-bit float", "trim", "float.wav", "-o", "out.flac")
        write_wav("wide.wav", channels=9)
        self.assert_fails("FLAC cannot hold 9 ch", "trim", "wide.wav", "-o", "out.flac")

    def test_channels_without_positions_keep_their_order(self):
        for channels, output in [(3, "o.wav"), (3, "o.flac"), (7, "o.flac"), (17, "o.wav")]:
            with self.subTest(channels=channels, output=output):
                self.nsr("squash", *UNFADED, write_wav("a.wav", channels=channels), "-fo", output)
                self.assert_holds(output, "a.wav", BURSTS)

    def test_256_channels(self):
        sound = samples()[2 * 8000 : 2 * (8000 + 256 * 30)]
        write_wav("a.wav", bytes(512) + sound + bytes(512), channels=256)
        self.nsr("trim", *EXACT, "a.wav", "-o", "out.wav")
        self.assert_same_audio(Path("out.wav").read_bytes().partition(b"data")[2][4:], sound)

    def test_surround_is_never_mixed(self):
        for layout, channels in [
            ("2.1", 3),
            ("5.1", 6),
            ("5.1(side)", 6),
            ("FL+FR+FC+LFE+BL+BR+TFL+TFR", 8),
        ]:
            with self.subTest(layout):
                encode("a.wav", "-af", f"channelmap=channel_layout={layout}", channels=channels)
                for output in ["out.wav", "out.flac", "out.aiff"]:
                    self.nsr("squash", *UNFADED, "a.wav", "-fo", output)
                    self.assert_holds(output, "a.wav", BURSTS)
                    # AIFF has one name for the side and the back pair.
                    if (output, layout) != ("out.aiff", "5.1"):
                        self.assertEqual(*(probe(x)["channel_layout"] for x in [output, "a.wav"]))

    def test_flac_input_keeps_its_channel_order(self):
        for channels in range(3, 9):
            with self.subTest(channels):
                encode("a.flac", "-v", "fatal", channels=channels)
                self.nsr("squash", *UNFADED, "a.flac", "-fo", "out.wav")
                self.assert_holds("out.wav", "a.flac", BURSTS)

    def test_opus_has_the_right_length(self):
        for rate, channels in [(16000, 1), (44100, 2), (48000, 6), (16000, 3)]:
            with self.subTest(rate=rate, channels=channels):
                source = encode("a.wav", "-ar", str(rate), channels=channels)
                self.nsr("split", source, "-fo", "out.opus")
                for index, (start, end) in enumerate(self.regions(source)):
                    piece, frames = f"out-00{index}.opus", (end - start) * 48000 / rate
                    self.assertAlmostEqual(len(decode(piece)) / 8 / channels, frames, delta=3)

    def test_change_of_rate_is_refused(self):
        parts = [Path(encode("a.ac3", "-ar", rate)).read_bytes() for rate in ("44100", "48000")]
        Path("a.ac3").write_bytes(b"".join(parts))
        self.assertEqual(len(self.regions("--reference=peak", "--threshold=-20", "a.ac3")), 4)
        self.assert_fails("changes from 44100 Hz", "trim", "a.ac3", "-o", "out.wav")
        self.nsr("trim", "a.ac3", "--rate=16000", "-o", "out.wav")
        self.assertAlmostEqual(seconds("out.wav"), 7, delta=0.2)

    def test_32_bits_go_into_flac_whole_or_not_at_all(self):
        source = encode("a.wav", "-c:a", "pcm_s32le", width=4)
        command = ["gst-nsr", "squash", *UNFADED, source, "-o", "out.flac"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            self.assertIn("FLAC cannot hold 32-bit samples", result.stderr)
        else:
            self.assert_holds("out.flac", source, BURSTS)

    def test_missing_folders_are_made(self):
        self.nsr("trim", "in.wav", "-o", "new/er/out.wav")
        self.assertEqual(files(), ["in.wav", "new/er/out.wav"])


class Lossy(ToolCase):
    def test_folder_keeps_the_format_where_it_can(self):
        codecs = {"a.flac": "flac", "b.mp3": "libmp3lame", "c.m4a": "aac", "d.m4a": "alac"}
        codecs |= {"e.ogg": "libvorbis", "f.ogg": "libopus", "g.opus": "libopus"}
        codecs |= {"h.aif": "pcm_s16be"}
        make("in.wav", {name: f"-c:a {codec}" for name, codec in codecs.items()} | {"i.mka": ""})
        self.nsr("trim", *codecs, "i.mka", "-o", "out")
        for name in codecs:
            self.assertEqual(probe(f"out/{name}")["codec_name"], probe(name)["codec_name"], name)
        self.assertEqual(probe("out/i.wav")["codec_name"], "pcm_s16le")

    def test_sound_stays_in_its_place(self):
        for output in ["out.mp3", "out.m4a", "out.ogg", "out.opus"]:
            with self.subTest(output):
                self.nsr("trim", *WHOLE, "in.wav", "-o", output)
                found = self.rows("--threshold=-25", "--pad-before=0", "--pad-after=0", output)
                ends = [row[end] / 1e9 for row in found for end in ["start", "end"]]
                for end, expected in zip(ends, [0.48, 1.02, 2.23, 3.02], strict=True):
                    self.assertAlmostEqual(end, expected, delta=0.01)

    def test_channels_keep_their_speakers(self):
        tones = "|".join(f"0.3*sin(500*t)*between(t,{i}/2,{i}/2+0.4)" for i in range(6))
        ffmpeg("-f", "lavfi", "-i", f"aevalsrc='{tones}':c=5.1(side):d=3:s=48000", "a.wav")
        for output in ["out.m4a", "out.ogg", "out.opus"]:
            self.nsr("trim", *WHOLE, "a.wav", "-o", output)
            self.assertEqual(probe(output)["channel_layout"], "5.1")
            decoded = floats(output)
            moments = [decoded[6 * (24000 * i + 4800) :][:6000] for i in range(6)]
            loudest = [max(range(6), key=lambda c, m=m: max(m[c::6])) for m in moments]
            self.assertEqual(loudest, list(range(6)), output)
        self.assert_fails(
            "MP3 cannot hold 6 channels; --channels=2", "trim", "a.wav", "-o", "o.mp3"
        )

    def test_bitrate(self):
        ffmpeg("-f", "lavfi", "-i", "anoisesrc=d=4:a=0.3:c=pink", "noise.wav")
        for extension, bitrate in [
            ("mp3", 64),
            ("mp3", 192),
            ("m4a", 48),
            ("opus", 24),
            ("ogg", 64),
        ]:
            with self.subTest(extension=extension, bitrate=bitrate):
                source, output = f"a.{extension}", f"out/a.{extension}"
                ffmpeg("-i", "noise.wav", "-b:a", f"{bitrate}k", source)
                for options, factor in [([], 1), (["--bitrate=96k"], 96 / bitrate)]:
                    self.nsr("trim", *WHOLE, *options, source, "-fo", "out/")
                    ratio = Path(output).stat().st_size / Path(source).stat().st_size
                    self.assertAlmostEqual(ratio / factor, 1, delta=0.35)

    def test_bitrate_is_that_of_the_sound(self):
        ffmpeg("-f", "lavfi", "-i", "anoisesrc=d=3:a=0.3:c=pink", "a.wav")
        sources = {"a.m4a": "-b:a 96k", "b.opus": "-b:a 96k", "c.mp3": "-q:a 2"}
        make("a.wav", sources)
        make(
            "a.wav", {f"long-{name}": f"{how} -af apad=pad_dur=12" for name, how in sources.items()}
        )
        self.nsr("trim", *EXACT, "--threshold=-50", *(f"long-{n}" for n in sources), "-o", "out")
        for name in sources:
            ratio = Path(f"out/long-{name}").stat().st_size / Path(name).stat().st_size
            self.assertAlmostEqual(ratio, 1, delta=0.35, msg=name)

    def test_any_source_finds_a_bitrate(self):
        sources = {
            "a.mp3": "-ar 8000 -b:a 64k",
            "b.opus": "-b:a 6k",
            "c.ac3": "-ar 48000 -b:a 640k",
        }
        make("in.wav", sources | {"d.wav": "-ar 192000", "e.wav": "-ar 7000"})
        for extension in ["mp3", "m4a", "ogg", "opus"]:
            self.nsr("trim", *sources, "d.wav", "e.wav", f"--format={extension}", "-o", "out")
        self.assertEqual(len(list(Path("out").iterdir())), 20)

    def test_what_a_codec_lacks_is_refused(self):
        self.assert_fails("no rate of 44100", "trim", "in.wav", "--rate=44100", "-o", "out.opus")
        self.assert_fails("Vorbis cannot hold", "trim", "in.wav", "--bitrate=500k", "-o", "out.ogg")


class Conversions(ToolCase):
    def test_rate_and_channels_are_ffmpegs(self):
        source = encode("a.wav", channels=2)
        self.nsr("trim", *WHOLE, "--rate=44100", "--channels=1", source, "-o", "out.wav")
        ffmpeg("-i", source, "-ar", "44100", "-ac", "1", "expected.wav")
        self.assert_same_audio(decode("out.wav"), decode("expected.wav"))

    def test_detection_comes_first(self):
        encode("a.wav", "-af", "pan=stereo|c0=c0|c1=-0.5*c0")
        self.nsr("squash", *EXACT, "--threshold=-16", "--channels=1", "a.wav", "-o", "out.wav")
        self.assertEqual(probe("out.wav")["duration_ts"], sum(end - start for start, end in BURSTS))

    def test_opposite_phase_does_not_vanish_in_mono(self):
        encode("a.wav", "-af", "pan=stereo|c0=c0|c1=-1*c0")
        result = self.nsr("trim", *WHOLE, "--channels=1", "a.wav", "-o", "out.wav")
        self.assertIn("opposite phase", result.err)
        self.assert_same_audio(decode("out.wav"), decode("in.wav"))

    def test_channels_without_speakers_are_averaged(self):
        write_wav("a.wav", struct.pack("<3h", 3000, 6000, 12000) * 100, channels=3)
        for channels, frame in [(1, [7000]), (2, [7500, 6000]), (4, [3000, 6000, 12000, 3000])]:
            self.nsr("trim", *WHOLE, f"--channels={channels}", "a.wav", "-fo", "out.wav")
            for sample, expected in zip(floats("out.wav"), frame * 100, strict=True):
                self.assertAlmostEqual(sample * 32768, expected, delta=1)
