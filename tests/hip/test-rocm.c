/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The real ROCm runtime on a machine without an AMD GPU: it loads, has every call, and says so. */
#include <string.h>

#include "hip/runtime.h"

#define EXIT_SKIPPED 77

int
main (void)
{
  g_autoptr (GError) error = NULL;
  const NsrRuntime *runtime = nsr_runtime_load (NSR_VENDOR_AMD, &error);

  if (runtime ? nsr_runtime_start (runtime, &error) > 0
              : g_str_has_prefix (error->message, "cannot load")) {
    g_print ("Skipped: %s\n", error ? error->message : "there is an AMD GPU");
    return EXIT_SKIPPED;
  }
  g_print ("%s\n", error->message);
  g_assert_true (
      g_regex_match_simple ("^no device found.*: GPU call hipInit failed", error->message, 0, 0));
  g_assert_null (strstr (error->message, "unknown error"));
  return 0;
}
