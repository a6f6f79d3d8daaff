/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "action.h"

static const GEnumValue names[] = {
    {GST_NSR_ACTION_PASS, "Pass all audio", "pass"},
    {GST_NSR_ACTION_MUTE, "Turn the rest into digital silence", "mute"},
    {GST_NSR_ACTION_DROP, "Remove the rest and keep timestamps", "drop"},
    {GST_NSR_ACTION_SQUASH, "Remove the rest and close up the timeline", "squash"},
    {GST_NSR_ACTION_TRIM, "Remove silence at the two ends only", "trim"},
    {GST_NSR_ACTION_SPLIT, "Remove the rest and start each region with a key unit", "split"},
    {0},
};

static const GstNsrPolicy policies[] = {
    [GST_NSR_ACTION_PASS] = {0},
    [GST_NSR_ACTION_MUTE] = {.mutes = TRUE},
    [GST_NSR_ACTION_DROP] = {.removes = TRUE},
    [GST_NSR_ACTION_SQUASH] = {.removes = TRUE, .closes_up = TRUE},
    [GST_NSR_ACTION_TRIM] = {.removes = TRUE, .closes_up = TRUE, .keeps_pauses = TRUE},
    [GST_NSR_ACTION_SPLIT] = {.removes = TRUE, .splits = TRUE},
};

GType
gst_nsr_action_get_type (void)
{
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, g_enum_register_static ("GstNsrAction", names));
  return type;
}

const GstNsrPolicy *
gst_nsr_action_get_policy (GstNsrAction action)
{
  return &policies[action];
}
