/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scenario-properties.h"

static gboolean
waits_for_peak (const Setup *setup)
{
  gint reference;

  g_object_get (setup->element, "reference", &reference, NULL);
  return reference == NSR_REFERENCE_PEAK;
}

void
setup_choose_rule (Setup *setup, Choices *choices)
{
  static const gchar *const times[] = {"min-sound", "pad-before", "pad-after"};
  const gboolean streams = !waits_for_peak (setup);
  const gboolean follows = (one_in (choices, 8) == setup->gives_threshold) && streams;
  const GstClockTime alarm = choose_time (choices, 2), max_region = choose_time (choices, 2);
  const GstClockTime min_region = one_in (choices, 4) ? choose_time (choices, 8) : 0;
  const gboolean keeps_pauses = one_in (choices, 8) && !setup->live;

  /* The fraction keeps integer samples from meeting the threshold exactly. */
  if (setup->gives_threshold)
    g_object_set (setup->element, "threshold", -15.123 - choose (choices, 40), NULL);
  g_object_set (setup->element, "auto-threshold", follows, "alarm-time", streams ? alarm : 0,
                "keep-apart", one_in (choices, 4), NULL);
  g_object_set (setup->element, "min-silence",
                keeps_pauses ? -1 : (gint64) choose_time (choices, 8), NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    g_object_set (setup->element, times[i], choose_time (choices, 2), NULL);
  /* Live input never has min-region without max-region, not even for a moment. */
  g_object_set (setup->element, "min-region", (guint64) 0, "max-region", max_region, "min-region",
                max_region > 0 || !setup->live ? min_region : 0, NULL);
}

void
setup_choose_treatment (Setup *setup, Choices *choices)
{
  static const gchar *const actions[] = {"pass", "mute", "drop", "squash", "split", "skip", "trim"};
  Treatment *treatment = &setup->treatment;

  treatment->action = actions[choose (choices, G_N_ELEMENTS (actions) - setup->live)];
  treatment->fade_time = choose_time (choices, 2) / 4;
  /* A longer fade could hold up a region's start past its stretch, which the model cannot follow.
   */
  if (g_str_equal (treatment->action, "trim"))
    treatment->fade_time = MIN (treatment->fade_time, 1);
  gst_util_set_object_arg (G_OBJECT (setup->element), "action", treatment->action);
  g_object_set (setup->element, "fade-time", treatment->fade_time, NULL);
}

void
setup_choose_all (Setup *setup, Choices *choices)
{
  const gboolean peak = one_in (choices, 6);

  setup->live = one_in (choices, 2) && !peak;
  setup->stop_after = one_in (choices, 6) ? 1 + choose (choices, 8) : 0;
  setup->treatment.attach_meta = !one_in (choices, 4);
  gst_util_set_object_arg (G_OBJECT (setup->element), "reference", peak ? "peak" : "full-scale");
  g_object_set (setup->element, "attach-meta", setup->treatment.attach_meta, "stop-after",
                setup->stop_after, "window-length", 1 + choose_length (choices) / 16, NULL);
  g_object_set (setup->element, "channel", one_in (choices, 4) ? 0 : -1, NULL);
  g_object_set (setup->element, "highpass", one_in (choices, 8) ? 100.0 : 0.0, NULL);
  setup_choose_treatment (setup, choices);
  setup_choose_rule (setup, choices);
}

static guint64
get_frames (const Setup *setup, const gchar *property, guint rate)
{
  const gboolean zero_is_off =
      g_str_equal (property, "max-region") || g_str_equal (property, "alarm-time");
  GstClockTime time;

  g_object_get (setup->element, property, &time, NULL);
  if (!GST_CLOCK_TIME_IS_VALID (time))
    return NSR_UNBOUNDED;

  const guint64 frames = GST_CLOCK_TIME_TO_FRAMES (time, rate);

  return frames == 0 && time > 0 && zero_is_off ? 1 : frames;
}

NsrSettings
setup_get_settings (const Setup *setup, NsrFormat format, const GstAudioInfo *info)
{
  const gboolean trims = g_str_equal (setup->treatment.action, "trim") && setup->stop_after == 0;
  const guint rate = info->rate;
  NsrSettings settings;
  guint window;

  nsr_settings_init (&settings, format, info->channels, rate);
  g_object_get (setup->element, "threshold", &settings.threshold_db, "reference",
                &settings.reference, "auto-threshold", &settings.auto_threshold, "window-length",
                &window, "keep-apart", &settings.keep_apart, "channel", &settings.channel,
                "highpass", &settings.highpass, NULL);
  if (settings.auto_threshold && !setup->gives_threshold)
    settings.threshold_db = NSR_THRESHOLD_AUTO;
  settings.live = setup->live;
  settings.window = window;
  settings.min_silence = get_frames (setup, "min-silence", rate);
  settings.min_sound = get_frames (setup, "min-sound", rate);
  settings.pad_before = get_frames (setup, "pad-before", rate);
  settings.pad_after = get_frames (setup, "pad-after", rate);
  settings.min_region = trims ? NSR_UNBOUNDED : get_frames (setup, "min-region", rate);
  settings.max_region = get_frames (setup, "max-region", rate);
  settings.alarm = get_frames (setup, "alarm-time", rate);
  return settings;
}
