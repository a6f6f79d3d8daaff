/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A build without the speech detector says so. */
#include "tests/nsr/harness.h"

static void
test_refusal (void)
{
  NsrSettings settings = harness_settings (NSR_FORMAT_S16);
  g_autoptr (GError) error = NULL;

  settings.detector = NSR_DETECTOR_SPEECH;
  g_assert_null (nsr_detector_new (&settings, &error));
  g_assert_error (error, NSR_ERROR, NSR_ERROR_MODEL);
  g_assert_nonnull (strstr (error->message, "no speech detector"));
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/speech/absent", test_refusal);
  return g_test_run ();
}
