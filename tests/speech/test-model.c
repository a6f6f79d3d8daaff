/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding, reading, sharing and refusing model files. */
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "nsr/speech/model.h"
#include "nsr/speech/onnx.h"
#include "tests/speech/cases.h"

static Tensors *tensors;

static void
assert_refused (const gchar *path, const gchar *pattern)
{
  const NsrSettings settings = bare_speech_settings (NSR_FORMAT_S16, 1, TEST_RATE, path);
  g_autoptr (GError) error = NULL;

  g_assert_null (nsr_detector_new (&settings, &error));
  g_assert_error (error, NSR_ERROR, NSR_ERROR_MODEL);
  if (!g_pattern_match_simple (pattern, error->message))
    g_error ("\"%s\" does not match \"%s\"", error->message, pattern);
}

static void
assert_contents_refused (GBytes *contents, const gchar *pattern)
{
  g_autoptr (ModelFile) path = model_file_new (contents);

  assert_refused (path, pattern);
  g_bytes_unref (contents);
}

static void
test_forms_agree (void)
{
  g_autoptr (GBytes) branches = tensors_pack (tensors, FORM_BRANCHES, FLAW_NONE, 0);
  g_autoptr (ModelFile) one = model_file_new (branches), other = model_file_new_for (tensors);
  g_autoptr (NsrSpeechModel) a = nsr_speech_model_open (one, NULL);
  g_autoptr (NsrSpeechModel) b = nsr_speech_model_open (other, NULL);

  g_assert_true (a && b && a != b);
  g_assert_cmpmem (nsr_speech_model_get_weights (a), sizeof (NsrWeights),
                   nsr_speech_model_get_weights (b), sizeof (NsrWeights));
}

static void
test_flawed_tensors (void)
{
  static const gchar *const patterns[N_FLAWS] = {[FLAW_MISSING] = "*no tensor %",
                                                 [FLAW_SHAPE] = "*% has the wrong shape",
                                                 [FLAW_TYPE] = "*% is not of 32-bit floats",
                                                 [FLAW_LENGTH] = "*% has the wrong number*",
                                                 [FLAW_NAN] = "*% has a value that is not finite"};

  for (guint index = 0; index < N_TENSORS; index++)
    for (Flaw flaw = FLAW_MISSING; flaw < N_FLAWS; flaw++) {
      g_autoptr (GString) pattern = g_string_new (patterns[flaw]);

      g_string_replace (pattern, "%", tensor_name (index), 1);
      assert_contents_refused (tensors_pack (tensors, (index + flaw) % 2, flaw, index),
                               pattern->str);
    }
}

static void
test_foreign_files (void)
{
  g_autoptr (GBytes) whole = tensors_pack (tensors, FORM_BRANCHES, FLAW_NONE, 0);
  g_autofree Tensors *other = tensors_new_for_tone ();
  g_autofree gchar *pipe = g_build_filename (g_get_user_data_dir (), "pipe", NULL);

  for (gsize size = g_bytes_get_size (whole) - 1; size > 0; size /= 7)
    assert_contents_refused (g_bytes_new_from_bytes (whole, 0, size), "*cut short*");
  assert_contents_refused (g_bytes_new_static ("", 0), "*cut short*");
  assert_contents_refused (g_bytes_new_static ("<!DOCTYPE html>", 15), "*no ONNX file");
  assert_contents_refused (g_bytes_new_take (g_malloc0 (7 << 20), 7 << 20), "*too large");
  other->basis[200][100] += 0.001F;
  assert_contents_refused (tensors_pack (other, FORM_BRANCHES, FLAW_NONE, 0), "*not a Fourier*");

  g_assert_cmpint (mkfifo (pipe, 0600), ==, 0);
  assert_refused (pipe, "*not a regular file");
  g_unlink (pipe);
  assert_refused (g_get_user_data_dir (), "*not a regular file");
}

static gchar *
install (const gchar *data_folder)
{
  g_autoptr (GBytes) file = tensors_pack (tensors, FORM_BRANCHES, FLAW_NONE, 0);
  g_autofree gchar *folder = g_build_filename (data_folder, "nsrdetect", NULL);
  gchar *path = g_build_filename (folder, "silero_vad.onnx", NULL);

  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
  g_assert_true (
      g_file_set_contents (path, g_bytes_get_data (file, NULL), g_bytes_get_size (file), NULL));
  return path;
}

static void
uninstall (gpointer path)
{
  g_autofree gchar *folder = g_path_get_dirname (path);

  model_file_free (path);
  g_rmdir (folder);
}

static void
test_finding_and_sharing (void)
{
  const gchar *const folders[] = {g_get_system_data_dirs ()[1], g_get_user_data_dir ()};
  g_autoptr (GPtrArray) installed = g_ptr_array_new_with_free_func (uninstall);

  assert_refused (NULL, "*XDG*\nf='*/nsrdetect/silero_vad.onnx'; curl */v6.2/*1a153a22*sha256sum*");
  assert_refused ("no/it's $here", "*\nf='no/it'\\''s $here'; curl *");
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++) {
    gchar *path = install (folders[i]);
    g_autoptr (NsrSpeechModel) named = nsr_speech_model_open (path, NULL);
    g_autoptr (NsrSpeechModel) found = nsr_speech_model_open (NULL, NULL);

    g_ptr_array_add (installed, path);
    g_assert_true (named && found == named);
    g_assert_true (g_file_set_contents (path, "", 0, NULL));
    assert_refused (path, "*cut short*");
  }
}

/* Most of a file is weights, so the changes go near the names, where its structure is. */
static void
round_damage (GRand *random)
{
  g_autoptr (GByteArray) file =
      g_bytes_unref_to_array (tensors_pack (tensors, g_rand_boolean (random), FLAW_NONE, 0));
  const gchar *name = tensor_name (g_rand_int_range (random, 0, N_TENSORS));
  const guint8 *near = memmem (file->data, file->len, name, strlen (name));
  g_autofree NsrWeights *weights = g_new (NsrWeights, 1);
  g_autoptr (GError) error = NULL;

  for (gint left = g_rand_int_range (random, 1, 4); left > 0; left--) {
    const gssize at = near - file->data + g_rand_int_range (random, -30, 40);

    file->data[CLAMP (at, 0, file->len - 1)] = g_rand_int (random);
  }
  if (!nsr_onnx_read (file->data, file->len, weights, &error))
    g_assert_error (error, NSR_ERROR, NSR_ERROR_MODEL);
}

int
main (int argc, char **argv)
{
  g_autofree gchar *home = g_dir_make_tmp ("nsr-XXXXXX", NULL);
  g_autofree gchar *system = g_dir_make_tmp ("nsr-XXXXXX", NULL);
  g_autofree gchar *systems = g_strconcat (home, "/none:", system, NULL);

  g_setenv ("XDG_DATA_HOME", home, TRUE);
  g_setenv ("XDG_DATA_DIRS", systems, TRUE);
  harness_init (&argc, &argv);
  tensors = tensors_new_for_tone ();
  g_test_add_func ("/speech/model/forms-agree", test_forms_agree);
  g_test_add_func ("/speech/model/flawed-tensors", test_flawed_tensors);
  g_test_add_func ("/speech/model/foreign-files", test_foreign_files);
  g_test_add_func ("/speech/model/finding-and-sharing", test_finding_and_sharing);
  harness_add_random ("/speech/model/damage", round_damage, 300);
  return g_test_run () | g_rmdir (home) | g_rmdir (system);
}
