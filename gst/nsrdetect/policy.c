/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "policy.h"

static const GEnumValue names[] = {
    {GST_NSR_ACTION_PASS, "Pass all audio", "pass"},
    {GST_NSR_ACTION_MUTE, "Turn the rest into digital silence", "mute"},
    {GST_NSR_ACTION_DROP, "Remove the rest and keep timestamps", "drop"},
    {GST_NSR_ACTION_SQUASH, "Remove the rest and close up the timeline", "squash"},
    {GST_NSR_ACTION_TRIM, "Remove silence at the two ends only", "trim"},
    {GST_NSR_ACTION_SPLIT, "Remove the rest and start each region with a key unit", "split"},
    {GST_NSR_ACTION_SKIP, "Skip the rest in a player, and keep positions and seeking", "skip"},
    {0},
};

static const GstNsrPolicy policies[] = {
    [GST_NSR_ACTION_PASS] = {.fate = GST_NSR_FATE_KEEP},
    [GST_NSR_ACTION_MUTE] = {.fate = GST_NSR_FATE_MUTE},
    [GST_NSR_ACTION_DROP] = {.fate = GST_NSR_FATE_REMOVE},
    [GST_NSR_ACTION_SQUASH] = {GST_NSR_FATE_REMOVE, .timing = GST_NSR_TIMING_SQUASH},
    [GST_NSR_ACTION_TRIM] = {GST_NSR_FATE_REMOVE, GST_NSR_TIMING_SQUASH, .keeps_pauses = TRUE},
    [GST_NSR_ACTION_SPLIT] = {GST_NSR_FATE_REMOVE, .splits = TRUE},
    [GST_NSR_ACTION_SKIP] = {GST_NSR_FATE_REMOVE, GST_NSR_TIMING_SKIP, .min_fade_ms = 5},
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
