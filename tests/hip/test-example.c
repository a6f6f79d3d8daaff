/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* test-example PROGRAM: runs examples/nsr-batch on the CPU, and on the stand-in. */
#include <glib.h>
#include <glib/gstdio.h>

static const gchar *program;
static gchar *path;

static void
assert_run (const gchar *option, const gchar *frames, const gchar *output, const gchar *errors)
{
  const gchar *with_option[] = {program, option, path, frames, NULL};
  const gchar *without[] = {program, path, frames, NULL};
  g_autofree gchar *printed = NULL, *complained = NULL;
  gint status;

  g_assert_true (g_spawn_sync (NULL, (gchar **) (option ? with_option : without), NULL,
                               G_SPAWN_DEFAULT, NULL, NULL, &printed, &complained, &status, NULL));
  g_assert_cmpint (status == 0, ==, output != NULL);
  g_assert_cmpstr (printed, ==, output ? output : "");
  g_assert_true (g_regex_match_simple (errors, complained, 0, 0));
}

static void
test_spans (void)
{
  static const gfloat audio[25000] = {[3000] = 1, [24000] = 1e-6F};
  static const gchar *const options[] = {NULL, "--backend=cpu", "--backend=hip"};

  g_assert_true (g_file_set_contents (path, (const gchar *) audio, sizeof audio, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    assert_run (options[i], "10000", "953\t4095\n0\t0\n1953\t3047\n", "^\\d+\\.\\d+ s\n$");
  g_assert_true (g_file_set_contents (path, "", 0, NULL));
  assert_run (NULL, "10000", "", " s\n$");
}

static void
test_bad_input (void)
{
  g_assert_true (g_file_set_contents (path, "12345", 5, NULL));
  assert_run (NULL, "10", NULL, "part of a sample");
  assert_run (NULL, "0", NULL, "out of bounds");
  assert_run ("--backend=other", "10", NULL, "^usage");
  g_assert_cmpint (g_unlink (path), ==, 0);
  assert_run (NULL, "10", NULL, "No such file");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  program = argv[1];
  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_test_add_func ("/example/spans", test_spans);
  g_test_add_func ("/example/bad-input", test_bad_input);
  return g_test_run ();
}
