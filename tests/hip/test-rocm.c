/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The real ROCm runtime on a machine without an AMD GPU: it loads, has every call, and says so. */
#include <string.h>

#include "hip/runtime.h"

#define EXIT_SKIPPED 77

int
main (void)
{
  g_autoptr (GError) error = NULL;
  guint devices;

  if (nsr_runtime_start (NSR_VENDOR_AMD, &devices, &error) ||
      g_str_has_prefix (error->message, "cannot load")) {
    g_print ("Skipped: %s\n", error ? error->message : "there is an AMD GPU");
    return EXIT_SKIPPED;
  }
  g_print ("%s\n", error->message);
  g_assert_true (g_str_has_prefix (error->message, "no device found: GPU call hipInit failed"));
  g_assert_null (strstr (error->message, "unknown error"));
  return 0;
}
