# SPDX-License-Identifier: LGPL-2.1-or-later
"""Whatever ffmpeg decodes gives the samples of its decoding, at the source's depth."""

from pathlib import Path

from sounds import VIDEO, WHOLE, make
from support import ToolCase, ffmpeg

S16, S24, S32, F32, F64 = "s16le", "s24le", "s32le", "f32le", "f64le"
# An extension, the options that make the file, and its samples as WAV.
AUDIO = [
    ("wav", "-c pcm_u8", "u8"),
    ("wav", "-c pcm_s16le", S16),
    ("wav", "-c pcm_s24le -rf64 always", S24),
    ("wav", "-c pcm_s32le", S32),
    ("wav", "-c pcm_f64le", F64),
    ("wav", "-c pcm_alaw", S16),
    ("wav", "-c adpcm_ms", S16),
    ("wav", "-c adpcm_ima_wav", S16),
    ("wav", "-c libmp3lame", S16),
    ("wav", "-c ac3", S16),
    ("w64", "-c pcm_f32le", F32),
    ("aiff", "-c pcm_s24be", S24),
    ("aifc", "-c pcm_f32be", F32),
    ("aifc", "-c pcm_s16le", S16),
    ("aifc", "-c adpcm_ima_qt", S16),
    ("caf", "-c pcm_s24le", S24),
    ("caf", "-c alac", S24),
    ("au", "", S16),
    ("voc", "-c pcm_s16le", S16),
    ("flac", "", S24),
    ("flac", "-sample_fmt s16 -frame_size 576", S16),
    ("oga", "-c flac", S24),
    ("wv", "-sample_fmt s16p", S16),
    ("wv", "-sample_fmt fltp", F32),
    ("tta", "", S24),
    ("thd", "-strict -2", S24),
    ("m4a", "-c alac", S24),
    ("m4a", "", S16),
    ("m4a", "-movflags +faststart", S16),
    ("m4a", "-movflags +frag_keyframe+empty_moov", S16),
    ("aac", "", S16),
    ("mp3", "", S16),
    ("mp3", "-q:a 5 -ar 8000", S16),
    ("mp3", "-write_xing 0", S16),
    ("mp2", "", S16),
    ("ogg", "-c libvorbis", S16),
    ("ogg", "-c libvorbis -ar 8000", S16),
    ("opus", "", S16),
    ("opus", "-ar 16000 -b:a 12k", S16),
    ("ac3", "-ac 6", S16),
    ("eac3", "", S16),
    ("dts", "-strict -2", S16),
    ("wma", "", S16),
    ("mka", "-c aac", S16),
    ("mka", "-c pcm_s24le", S24),
    ("webm", "", S16),
    ("ts", "-c aac", S16),
    ("ts", "-c s302m -strict -2", S24),
]
BESIDE_VIDEO = [
    ("mp4", "-c:v mpeg4", S16),
    ("mov", "-c:v mpeg4 -c:a pcm_s24le", S24),
    ("mkv", "-c:v mpeg4 -c:a ac3", S16),
    ("avi", "-c:a libmp3lame -q:a 4", S16),
    ("ts", "-c:a aac", S16),
    ("mpg", "", S16),
    ("wmv", "", S16),
    ("flv", "-c:a aac", S16),
    ("mxf", "-c:a pcm_s24le", S24),
]


def wav_samples(path):
    body = Path(path).read_bytes().partition(b"data")[2]
    return body[4:][: int.from_bytes(body[:4], "little")]


class Matrix(ToolCase):
    def make_source(self, seconds):
        noise = f"anoisesrc=d={seconds}:c=pink:a=0.3:seed=1,tremolo=3:1[a];sine=d={seconds}:r=48000"
        ffmpeg("-filter_complex", f"{noise}[b];[a][b]join", "-c", "pcm_s24le", "source.wav")

    def check(self, cases, *inputs):
        names = [f"{index}.{case[0]}" for index, case in enumerate(cases)]
        make("source.wav", {n: case[1] for n, case in zip(names, cases, strict=True)}, *inputs)
        decoding = [word for name in names for word in ["-i", name]]
        for index, (_, _, raw) in enumerate(cases):
            decoding += ["-map", f"{index}:a", "-f", raw, f"{index}.raw"]
        ffmpeg(*decoding)
        for index, name in enumerate(names):
            for how, options in self.ways(name):
                with self.subTest(cases[index], how=how):
                    result = self.nsr("squash", *WHOLE, *how, "-fo", "out.wav", **options)
                    self.assertRegex(result.err, r"\A[^\n]*no pause found[^\n]*\n\Z")
                    self.assert_same_audio(
                        wav_samples("out.wav"), Path(f"{index}.raw").read_bytes()
                    )

    def ways(self, name):
        return [([name], {}), (["-"], {"input": Path(name).read_bytes()})]

    def test_audio(self):
        self.make_source(1.3)
        self.check(AUDIO)

    def test_beside_video(self):
        self.make_source(4)
        self.check(BESIDE_VIDEO, *VIDEO)

    def test_long_files_on_several_threads(self):
        self.make_source(30)
        cases = [
            ("mp3", "-q:a 9 -compression_level 9", S16),
            ("mp3", "-ar 22050 -b:a 8k", S16),
            ("mp3", "-b:a 320k -compression_level 9", S16),
            ("mp2", "", S16),
            ("flac", "-frame_size 1024", S24),
            ("ogg", "-c libvorbis", S16),
            ("m4a", "-c alac", S24),
            ("m4a", "-aac_coder fast -b:a 48k", S16),
            ("opus", "-compression_level 0", S16),
        ]
        self.check(cases)

    def test_mp4_cut_by_copy(self):
        sources = ["-f", "lavfi", "-i", "testsrc=s=64x48:d=16", "-f", "lavfi", "-i", "sine=d=16"]
        for codec in ["aac", "libmp3lame", "pcm_s16le"]:
            with self.subTest(codec):
                ffmpeg(*sources, "-c:v", "mpeg4", "-g", "250", "-c:a", codec, "full.mov")
                ffmpeg("-ss", "8", "-i", "full.mov", "-c", "copy", "cut.mov")
                self.nsr("trim", *WHOLE, "cut.mov", "-fo", "out.wav")
                expected = ffmpeg("-i", "cut.mov", "-f", S16, "-")
                self.assert_same_audio(wav_samples("out.wav"), expected)

    def test_flac_with_blocks_of_several_sizes(self):
        def crc(data, polynomial, bits):
            value = 0
            for byte in data:
                value ^= byte << (bits - 8)
                for _ in range(8):
                    value = (value << 1 ^ polynomial * (value >> (bits - 1))) % (1 << bits)
            return value.to_bytes(bits // 8, "big")

        # RFC 9639: mono, 16 bits at 16 kHz, in frames of one constant value each.
        sizes, start, expected = [4096, 1024, 2048] * 5, 0, b""
        facts = 16000 << 44 | 15 << 36 | sum(sizes)
        flac = b"fLaC\x80\0\0\x22\x04\0\x10\0" + bytes(6) + facts.to_bytes(8, "big") + bytes(16)
        for value, size in enumerate(sizes, 1):
            header = b"\xff\xf9\x75\x08" + chr(start).encode() + (size - 1).to_bytes(2, "big")
            frame = header + crc(header, 7, 8) + bytes([0, value, 0])
            flac += frame + crc(frame, 0x8005, 16)
            start, expected = start + size, expected + bytes([0, value]) * size
        Path("a.flac").write_bytes(flac)
        self.nsr("trim", *WHOLE, "a.flac", "-o", "out.wav")
        self.assert_same_audio(wav_samples("out.wav"), expected)
