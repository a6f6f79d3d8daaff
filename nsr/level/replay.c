/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/level/replay.h"

#include <string.h>

#include "nsr/error.h"

/* Small copies share an allocation of this size. */
#define SHARED_SIZE 16384

static void
clear_part (gpointer part)
{
  g_bytes_unref (((NsrReplayPart *) part)->owner);
}

void
nsr_replay_init (NsrReplay *replay, gsize frame_size)
{
  *replay = (NsrReplay){g_array_new (FALSE, FALSE, sizeof (NsrReplayPart)), frame_size, NULL, 0};
  g_array_set_clear_func (replay->parts, clear_part);
}

void
nsr_replay_clear (NsrReplay *replay)
{
  g_clear_pointer (&replay->parts, g_array_unref);
}

void
nsr_replay_empty (NsrReplay *replay)
{
  g_array_set_size (replay->parts, 0);
  replay->spare_size = 0;
}

static void
append_part (NsrReplay *replay, const guint8 *data, guint64 frames, GBytes *owner)
{
  NsrReplayPart part = {data, frames, owner};

  g_array_append_val (replay->parts, part);
}

static NsrReplayPart *
last_part (const NsrReplay *replay)
{
  return &g_array_index (replay->parts, NsrReplayPart, replay->parts->len - 1);
}

static gboolean
append_copy (NsrReplay *replay, const guint8 *data, gsize frames, GError **error)
{
  const gsize size = frames * replay->frame_size;
  guint8 *copy = replay->spare;

  if (size > replay->spare_size) {
    const gsize room = size < SHARED_SIZE / 8 ? SHARED_SIZE : size;

    copy = nsr_try_alloc (room, "audio held until its threshold is known", error);
    if (!copy)
      return FALSE;
    replay->spare_size = room;
    append_part (replay, copy, 0, g_bytes_new_take (copy, room));
  } else if (!last_part (replay)->data ||
             last_part (replay)->data + last_part (replay)->frames * replay->frame_size != copy) {
    append_part (replay, copy, 0, NULL);
  }
  memcpy (copy, data, size);
  last_part (replay)->frames += frames;
  replay->spare = copy + size;
  replay->spare_size -= size;
  return TRUE;
}

gboolean
nsr_replay_add (NsrReplay *replay, const guint8 *data, guint64 frames, GBytes *owner,
                GError **error)
{
  if (data && !owner)
    return append_copy (replay, data, frames, error);
  if (!data && replay->parts->len > 0 && !last_part (replay)->data)
    last_part (replay)->frames += frames;
  else
    append_part (replay, data, frames, owner ? g_bytes_ref (owner) : NULL);
  return TRUE;
}
