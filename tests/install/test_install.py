# SPDX-License-Identifier: LGPL-2.1-or-later
"""What is committed installs into a fresh prefix, and works with sources and build tree gone."""

import os
import re
import shlex
import shutil
import unittest
from pathlib import Path

from support import DEFAULT_REGIONS, ROOT, FolderCase, decode, samples, select, write_wav

# The kernels for GPUs take long to compile, and install as part of libnsr.
OPTIONS = ["-Dtests=disabled", "-Dhipcc=disabled", "-Dnvcc=disabled"]

# It follows the C of the library's manual, and calls that.
MAIN = """
int main (void) {
  static float clip[10000] = {[5000] = 1};
  NsrSpan span;
  if (!find_spans (clip, &(guint64){10000}, 1, &span, NULL))
    return 1;
  printf ("%d %d\\n", (int) span.begin, (int) span.length);
  gsize regions;
  if (!count_regions (&(NsrClips){.data = clip, .count = 1, .stride = 10000}, &regions, NULL))
    return 1;
  printf ("%d\\n", (int) regions);
  return !list_regions (stdin, NULL);
}
"""


@unittest.skipUnless((ROOT / ".git").exists(), "this is no git checkout")
class Installation(FolderCase):
    def setUp(self):
        super().setUp()
        self.prefix = Path("my prefix").resolve()
        self.execute("git", "clone", "-q", ROOT.as_uri(), "work/clone")

    def install(self, source):
        self.execute("meson", "setup", "work/build", source, f"--prefix={self.prefix}", *OPTIONS)
        self.execute("meson", "install", "-C", "work/build")
        shutil.rmtree("work")

    def installed(self, name):
        [path] = self.prefix.rglob(name)
        return path

    def exported(self, name):
        listing = self.execute("nm", "-D", "--defined-only", "-j", self.installed(name)).out
        return set(listing.split())

    def assert_does_the_main_job(self):
        env = {"PATH": os.defpath, "HOME": str(Path.cwd())}
        expected = select(decode(write_wav("in.wav")), DEFAULT_REGIONS)
        self.execute(self.prefix / "bin/gst-nsr", "squash", "in.wav", "-o", "tool.wav", env=env)
        self.assert_same_audio(decode("tool.wav"), expected)

        env["GST_PLUGIN_PATH"] = str(self.installed("gstreamer-1.0"))
        pipeline = "filesrc location=in.wav ! wavparse ! nsrdetect action=squash ! wavenc"
        launch = [shutil.which("gst-launch-1.0"), *pipeline.split(), "!", "filesink"]
        self.execute(*launch, "location=element.wav", env=env)
        self.assert_same_audio(decode("element.wav"), expected)
        self.execute(self.prefix / "bin/gst-nsr", "list", "in.wav", env=env)

    def test_tarball(self):
        self.execute("meson", "setup", "work/dist", "work/clone", *OPTIONS)
        self.execute("meson", "dist", "-C", "work/dist", "--no-tests")
        shutil.unpack_archive(*Path("work/dist/meson-dist").glob("*.tar.xz"), "work")
        shutil.rmtree("work/clone")
        self.install(*Path("work").glob("nsrdetect-*"))
        self.assert_does_the_main_job()
        self.assertTrue((self.prefix / "share/man/man1/gst-nsr.1").exists())

    def test_clone(self):
        self.install("work/clone")
        self.assert_does_the_main_job()

        manual = re.findall(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
        Path("outside.c").write_text("".join(manual) + MAIN)
        env = os.environ | {
            "PKG_CONFIG_PATH": str(self.installed("pkgconfig")),
            "LD_LIBRARY_PATH": str(self.installed("libnsr.so").parent),
        }
        flags = self.execute("pkg-config", "--cflags", "--libs", "nsr", env=env).out
        self.execute("cc", "-Wall", "-Werror", "outside.c", *shlex.split(flags), "-o", "outside")
        self.assertEqual(
            self.execute("./outside", env=env, input=samples()).out.splitlines(),
            ["2953 4095", "1", *(f"{start} {end}" for start, end in DEFAULT_REGIONS)],
        )

        declared = re.findall(r"^NSR_API [^(]*?(\w+) \(", self.installed("nsr.h").read_text(), re.M)
        self.assertEqual(self.exported("libnsr.so"), set(declared))
        self.assertEqual(
            self.exported("libgstnsrdetect.so"),
            {"gst_plugin_nsrdetect_get_desc", "gst_plugin_nsrdetect_register"},
        )
