/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libFuzzer's entry to the random streams; docs/contributing.md says how to run it. */
#include <gst/gst.h>

#include "scenario.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  gst_init (argc, argv);
  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  /* libFuzzer follows only the coverage of code that is loaded by now. */
  gst_object_unref (gst_plugin_load_by_name ("nsrdetect"));
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  scenario_run ("backend=cpu", data, size);
  return 0;
}
