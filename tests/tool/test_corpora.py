# SPDX-License-Identifier: LGPL-2.1-or-later
"""Folders, lists of names, manifests, resuming and shards."""

import json
import os
import shutil
import signal
import subprocess
import time
import wave
from pathlib import Path
from urllib.parse import unquote_to_bytes

from support import (
    BURSTS,
    EXACT,
    RATE,
    ROOT,
    ToolCase,
    commands,
    encode,
    ffmpeg,
    files,
    samples,
    wav_header,
    write_wav,
)

TREE = ["a/1/001.wav", "a/2/001.wav", "b/001.wav"]


def plant(*names, root="corpus"):
    for name in names:
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("in.wav", Path(root, name))


def below(folder):
    return [name.removeprefix(f"{folder}/") for name in files() if name.startswith(f"{folder}/")]


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in below(folder)}


def inodes(folder):
    return {name: Path(folder, name).stat().st_ino for name in below(folder)}


def manifest(path="m.jsonl"):
    lines = [json.loads(line) for line in Path(path).read_bytes().split(b"\n")[:-1]]
    return sorted(lines, key=lambda line: (line["source"], line.get("index")))


class Folders(ToolCase):
    def setUp(self):
        super().setUp()
        plant(*TREE)

    def test_tree_is_mirrored(self):
        for number, root in enumerate(
            ["corpus", "corpus/", "./corpus//", Path("corpus").resolve()]
        ):
            with self.subTest(root):
                self.nsr("trim", root, "-o", f"out{number}", "--rate=8000")
                self.assertEqual(below(f"out{number}"), TREE)
        with wave.open("out0/b/001.wav") as output:
            self.assertEqual(output.getframerate(), 8000)

    def test_each_of_several_folders_keeps_its_name(self):
        self.nsr("trim", "corpus/a/", "corpus/b", "corpus/a/1/..", "-o", "out", status=2)
        self.nsr("trim", "corpus/a/", "corpus/b", "in.wav", "-o", "out")
        self.assertEqual(below("out"), [*TREE, "in.wav"])

    def test_list_goes_by_name(self):
        names = [row["file"] for row in self.rows("corpus")]
        self.assertEqual(names[::2], [f"corpus/{name}" for name in TREE])

    def test_only_audio_is_read(self):
        for name in ["001.txt", "001.json", "README", "001.lab", "._001.wav"]:
            Path("corpus/b", name).write_text('{"text": "What was said."}\n' * 20)
        words = {"id": 1, "text": "Ça été dit. " * 9, "duration": 1.5, "start": 0}
        for encoding in ["utf-8", "utf-16", "cp1252"]:
            Path(f"corpus/b/{encoding}.words").write_text(
                json.dumps(words, ensure_ascii=False), encoding
            )
        Path("corpus/b/001.srt").write_text("1\n00:00:00,500 --> 00:00:01,000\nSaid.\n\n")
        Path("corpus/b/all.m3u").write_text("#EXTM3U\n#EXTINF:4,One\n001.wav\n")
        Path("corpus/b/empty").touch()
        for kind in ["tar", "gztar", "zip"]:
            shutil.make_archive("corpus/b/001", kind, base_dir=encode("in.mp3"))
        os.mkfifo("corpus/b/pipe.wav")
        ffmpeg("-f", "lavfi", "-i", "color=s=16x16", "-frames:v", "1", "corpus/b/001.png")
        ffmpeg("-f", "lavfi", "-i", "color=s=16x16:d=0.1", "-c:v", "mpeg4", "corpus/b/001.mp4")
        plant("c/LOUD.WAV", "c/no-extension", "c/odd.dat", ".git/x.wav")
        encode("corpus/c/film.mkv", "-c:a", "flac")
        encode("corpus/c/song.flac")
        self.assertEqual(self.nsr("trim", "corpus", "-o", "out").err, "")
        self.assertEqual(
            below("out/c"), ["LOUD.wav", "film.wav", "no-extension.wav", "odd.wav", "song.flac"]
        )
        self.assertEqual(below("out/b"), ["001.wav"])

    def test_broken_audio_is_not_passed_over(self):
        Path("corpus/b/text.wav").write_text("Not found\n" * 20)
        Path("corpus/b/gone.flac").symlink_to("nowhere")
        errors = self.nsr("trim", "corpus", "-o", "out", status=1).err
        self.assertRegex(errors, r"\A.*gone.flac.*\n.*text.wav.*\n\Z")
        self.assertEqual(below("out"), TREE)

    def test_own_output_is_never_read(self):
        self.nsr("trim", "corpus", "-o", "corpus/out")
        Path("corpus/folder").symlink_to("out/a")
        Path("corpus/file.wav").symlink_to("out/b/001.wav")
        self.nsr("trim", "corpus", "-fo", "corpus/out")
        self.assertEqual(below("corpus/out"), TREE)
        self.assert_fails("of its own", "split", "corpus", "-o", "corpus/.", status=2)
        self.assert_fails("of its own", "split", "corpus/a", "corpus/b", "-o", "corpus", status=2)

    def test_corpus_inside_the_output_folder(self):
        self.nsr("trim", "corpus", "-o", ".")
        self.assertEqual(below("b"), ["001.wav"])

    def test_links_are_followed_once(self):
        plant("x.wav", root="elsewhere")
        links = {"a/loop": "..", "up": "..", "0": "b", "c": "../elsewhere", "self": "self"}
        for name, target in (links | {"link.wav": "../in.wav"}).items():
            Path("corpus", name).symlink_to(target)
        self.nsr("trim", "corpus", "-o", "out")
        self.assertEqual(below("out"), [*TREE, "c/x.wav", "link.wav"])

    def test_refusals(self):
        Path("nothing").mkdir()
        self.assert_fails("no audio files in nothing", "trim", "nothing", "-o", "out", status=2)
        self.assert_fails("no file or folder corpsu", "trim", "corpsu", "-o", "new", status=2)
        self.assert_fails("names a folder", "trim", "corpus", "-o", "out.wav", status=2)
        encode("corpus/b/001.flac")
        self.assert_fails("clash", "trim", "corpus", "-o", "out", "--format=wav", status=2)


class NameLists(ToolCase):
    def test_as_people_save_them(self):
        names = ["corpus/a/café 1.wav", "corpus/b/café 1.wav"]
        plant(*names, root=".")
        unix = "".join(f"{name}\n" for name in names)
        windows = unix.replace("\n", "\r\n").replace("/", "\\")
        quoted = "".join(f'"{line}" \r\n\r\n' for line in windows.splitlines())
        for number, data in enumerate(
            [
                unix.encode(),
                unix.strip().encode(),
                (unix * 2).encode(),
                f"{unix}./{unix}corpus/b\n".encode(),
                unix.replace("\n", "\0").encode(),
                unix.replace("corpus", str(Path("corpus").resolve())).encode(),
                windows.encode("utf-8-sig"),
                windows.encode("cp1252"),
                f"\ufeff{windows}".encode("utf-16-le"),
                f"\ufeff{windows}".encode("utf-16-be"),
                quoted.encode("utf-8-sig"),
            ]
        ):
            with self.subTest(data):
                self.nsr("trim", "--files-from=-", "-o", f"out{number}", input=data)
                self.assertEqual(below(f"out{number}"), names)

    def test_a_name_that_exists_is_taken_as_it_stands(self):
        names = [" a.wav ", '"b.wav"', "c\\d.wav", "-", "--force", os.fsdecode(b"\xe9.wav")]
        plant(*names, root=".")
        Path("list").write_bytes(b"\n".join(map(os.fsencode, names)))
        self.assertEqual(len(self.rows("--files-from=list")), 2 * len(names))

    def test_no_entry_leads_out_of_the_output_folder(self):
        Path("here").mkdir()
        self.nsr("trim", "--files-from=-", "-o", "out", input=b"../in.wav", cwd="here")
        self.assertEqual(below("here/out"), [str(Path("in.wav").resolve())[1:]])

    def test_failures(self):
        self.assert_fails("list gone: No such", "list", "--files-from=gone", status=2)
        self.assert_fails("only once", "list", "--files-from=-", "-", status=2)
        unmarked = "in.wav\n".encode("utf-16-le")
        self.assert_fails("byte order mark", "list", "--files-from=-", input=unmarked, status=2)
        audio = b"RIFF\0\0in.wav\0"
        self.assert_fails("not a list", "list", "--files-from=-", input=audio, status=2)
        self.assert_fails(
            "gone.wav: .*No such", "list", "--files-from=-", input=b"gone.wav\nin.wav"
        )


class Manifests(ToolCase):
    def test_each_pipe_adds_its_lines(self):
        for day, options in enumerate([[], [], ["--skip-existing"]]):
            args = ["-", "-o", f"{day}/", "--manifest=m.jsonl", *options]
            self.nsr("split", *args, input=Path("in.wav").read_bytes())
        paths = sorted(line["path"] for line in manifest())
        self.assertEqual(paths, [f"{day}/stdin-00{n}.wav" for day in range(3) for n in range(2)])

    def test_pieces(self):
        self.nsr("split", *EXACT, "in.wav", "-o", "out/", "--rate=8000", "--manifest=new/m.jsonl")
        lines = manifest("new/m.jsonl")
        self.assertEqual(
            lines[1],
            {"source": "in.wav", "status": "written", "path": "out/in-001.wav"}
            | {"duration": 0.75, "frames": 6000, "rate": 8000, "channels": 1}
            | {"start": 2.25, "end": 3.0, "index": 1, "pieces": 2},
        )
        for line in lines:
            with wave.open(line["path"]) as piece:
                self.assertEqual(piece.getnframes(), line["frames"])

    def test_trim_and_squash_say_where_the_audio_lies(self):
        self.nsr("trim", *EXACT, "in.wav", "-o", "a.wav", "--manifest=a")
        self.assertEqual([manifest("a")[0][key] for key in ["start", "end"]], [0.5, 3])
        self.nsr("squash", *EXACT, "in.wav", "-o", "b.wav", "--manifest=b")
        self.assertEqual(manifest("b")[0]["regions"], [[a / RATE, b / RATE] for a, b in BURSTS])

    def test_failed_and_silent_inputs(self):
        plant("good.wav")
        Path("corpus/bad.wav").write_text("Not found\n" * 20)
        write_wav("corpus/zeros.wav", bytes(8000))
        self.nsr("trim", "corpus", "-o", "out", "--manifest=m.jsonl", status=1)
        self.assertEqual([line["status"] for line in manifest()], ["failed", "written", "silent"])
        self.assertIn("no sound", manifest()[2]["error"])

    def test_names_stay_text(self):
        names = ["001", "null", 'a"b\\c\n\x1f.wav', "音.wav", os.fsdecode(b"\xe9%41.wav")]
        plant(*names, root=".")
        args = ["trim", *names, "-o", "out", "--manifest=m.jsonl", "--skip-existing"]
        self.nsr(*args)
        found = [
            os.fsdecode(unquote_to_bytes(line["source-bytes"]))
            if "source-bytes" in line
            else line["source"]
            for line in manifest()
        ]
        self.assertCountEqual(found, names)
        self.assertEqual(self.nsr(*args).out, "5 of 5 inputs were done already\n")

    def test_existing_files_are_safe(self):
        args = ["trim", "in.wav", "-o", "out.wav"]
        for text in ["notes", '{"text": "a transcript"}', '{"source": "x"}\n']:
            Path("other").write_text(text)
            self.assert_fails("is no manifest", *args, "--manifest=other", status=2)
            self.assertEqual(Path("other").read_text(), text)
        self.assert_fails("is an input", *args, "-f", "--manifest=in.wav", status=2)
        self.nsr(*args, "--manifest=m.jsonl")
        self.assert_fails("--skip-existing resumes", *args, "--manifest=m.jsonl", status=2)

    def test_runs_add_to_it_until_one_is_forced(self):
        plant("b.wav", root=".")
        self.nsr("trim", "in.wav", "-o", "out/", "--manifest=m.jsonl")
        self.nsr("plot", "b.wav", "-o", "out/", "--manifest=m.jsonl")
        self.assertEqual([line["path"] for line in manifest()], ["out/b.png", "out/in.wav"])
        self.nsr("trim", "in.wav", "-fo", "out/", "--manifest=m.jsonl")
        self.assertEqual([line["path"] for line in manifest()], ["out/in.wav"])

    def test_pieces_of_a_pipe(self):
        data = wav_header(len(samples())) + samples()
        self.nsr("split", "-", "-o", "out/", "--manifest=m.jsonl", input=data)
        self.assertEqual([line["path"] for line in manifest()], files()[2:])


class Resuming(ToolCase):
    def split(self, *args, **options):
        command = ["split", "corpus", "-o", "out", "--manifest=m.jsonl", "--skip-existing"]
        return self.nsr(*command, *args, **options)

    def finish_once(self, names):
        plant(*names)
        write_wav("corpus/zeros.wav", bytes(8000))
        self.split()
        return contents("out"), manifest()

    def test_after_kills(self):
        expected = self.finish_once(f"{i % 7}/{i}.wav" for i in range(150))
        shutil.rmtree("out")
        Path("m.jsonl").write_bytes(b"")
        command = ["gst-nsr", "split", "corpus", "-o", "out", "--manifest=m.jsonl"]
        for size in [1, 8000, 16000]:
            with subprocess.Popen([*command, "--skip-existing"], stdout=subprocess.PIPE) as tool:
                while Path("m.jsonl").stat().st_size < size and tool.poll() is None:
                    time.sleep(0.001)
                tool.kill()
        self.split()
        self.assertEqual((contents("out"), manifest()), expected)

    def test_every_state_that_a_kill_can_leave(self):
        expected = self.finish_once(["a.wav", "b.wav"])
        whole = Path("m.jsonl").read_bytes()
        ends = [i + 1 for i, byte in enumerate(whole) if byte == ord("\n")]
        for size in [0, 3, *ends, *(end - 1 for end in ends), *(end - 20 for end in ends)]:
            with self.subTest(size):
                Path("m.jsonl").write_bytes(whole[:size])
                before = inodes("out")
                self.split()
                self.assertEqual((inodes("out"), manifest()), (before, expected[1]))
        for piece in ["out/a-000.wav", "out/a-001.wav"]:
            with self.subTest(piece):
                Path(piece).unlink()
                self.assertIn("2 of 3 inputs were done", self.split().out)
                self.assertEqual((contents("out"), manifest()), expected)

    def test_without_a_manifest(self):
        expected, _ = self.finish_once(["a.wav", "b.wav", "c.wav"])
        Path("out/a-000.wav").unlink()
        Path("out/a-001.wav").write_text("from other options")
        Path("out/b-000.wav").write_bytes(b"")
        result = self.nsr("split", "corpus", "-o", "out", "--skip-existing")
        self.assertIn("1 of 4 inputs were done", result.out)
        self.assertEqual(contents("out"), expected)

    def test_another_spelling_of_the_corpus(self):
        _, lines = self.finish_once(["a.wav"])
        self.nsr("split", "./corpus/", "-o", "./out", "--manifest=m.jsonl", "--skip-existing")
        self.assertEqual(manifest(), lines)

    def test_failed_input_is_tried_again(self):
        plant("a.wav")
        Path("corpus/b.wav").write_text("Not found\n" * 20)
        self.split(status=1)
        plant("b.wav")
        self.split()
        self.assertEqual([line["status"] for line in manifest()], ["written"] * 4)

    def test_manifest_never_describes_a_file_that_other_options_made(self):
        plant("a.wav")
        self.nsr("split", "corpus", "-o", "out", *EXACT)
        self.assertIn("did not make it", self.split(status=1).err)
        self.split("--force")
        self.assertEqual([line["status"] for line in manifest()], ["written"] * 2)

    def test_hidden_file_is_removed_once_its_writer_is_dead(self):
        args = ["trim", "in.wav", "-o", "out.wav"]
        with subprocess.Popen(["gst-nsr", "trim", "-", *args[2:]], stdin=subprocess.PIPE) as tool:
            tool.stdin.write(wav_header(1 << 30) + samples())
            tool.stdin.flush()
            while len(files()) < 2 and tool.poll() is None:
                time.sleep(0.01)
            self.assert_fails("another job is writing", *args)
            tool.send_signal(signal.SIGKILL)
        self.nsr(*args)
        self.assertEqual(files(), ["in.wav", "out.wav"])


class Shards(ToolCase):
    def setUp(self):
        super().setUp()
        self.names = sorted(f"{i % 5}/{i // 5}.wav" for i in range(40))
        plant(*self.names)

    def share(self, root, shard):
        rows = self.rows(root, f"--shard={shard}")
        return {row["file"].removeprefix(f"{root}/") for row in rows}

    def test_shares_are_disjoint_and_stable(self):
        shares = [self.share("corpus", f"{k}/3") for k in (1, 2, 3)]
        self.assertEqual(sorted(name for share in shares for name in share), self.names)
        self.assertGreater(min(map(len, shares)), 5)
        plant("0/new.wav")
        Path("corpus").rename("moved")
        self.assertEqual(self.share("moved", "2/3") - {"0/new.wav"}, shares[1])

    def test_an_empty_share_succeeds(self):
        self.nsr("trim", "corpus", "-o", "out", "--shard=1/1000000", "--manifest=m.jsonl")
        self.assertEqual((below("out"), manifest()), ([], []))

    def test_one_tree_and_one_manifest_at_once(self):
        command = ["gst-nsr", "trim", "corpus", "-o", "corpus/out", "--manifest=corpus/m.jsonl"]
        for extra in [[], ["--force"], ["--skip-existing"]]:
            with self.subTest(extra):
                tools = [
                    subprocess.Popen(
                        [*command, f"--shard={k}/4", *extra], stdout=subprocess.DEVNULL
                    )
                    for k in (1, 2, 3, 4)
                ]
                self.assertEqual([tool.wait() for tool in tools], [0] * 4)
                paths = [line["path"] for line in manifest("corpus/m.jsonl")]
                self.assertEqual(paths, [f"corpus/out/{name}" for name in self.names])
                self.assertEqual(below("corpus/out"), self.names)

    def test_the_manuals_gnu_parallel_line(self):
        (command,) = commands((ROOT / "docs/corpora.md").read_text(), "parallel")
        self.execute("bash", "-c", command, env=os.environ | {"HOME": str(Path.cwd())})
        self.assertEqual(below("out"), self.names)
        sources = [line["source"] for path in Path().glob("out-*") for line in manifest(path)]
        self.assertCountEqual(sources, [f"corpus/{name}" for name in self.names])
