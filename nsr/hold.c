/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/hold.h"

#include <string.h>

#include "nsr/error.h"

/* Small copies share an allocation of this size. */
#define SHARED_SIZE 16384

static void
clear_part (gpointer part)
{
  g_bytes_unref (((NsrHeldPart *) part)->owner);
}

void
nsr_hold_init (NsrHold *hold, gsize frame_size)
{
  *hold = (NsrHold){g_array_new (FALSE, FALSE, sizeof (NsrHeldPart)), frame_size, NULL, 0};
  g_array_set_clear_func (hold->parts, clear_part);
}

void
nsr_hold_clear (NsrHold *hold)
{
  g_clear_pointer (&hold->parts, g_array_unref);
}

void
nsr_hold_empty (NsrHold *hold)
{
  g_array_set_size (hold->parts, 0);
  hold->spare_size = 0;
}

static void
append_part (NsrHold *hold, const guint8 *data, guint64 frames, GBytes *owner)
{
  NsrHeldPart part = {data, frames, owner};

  g_array_append_val (hold->parts, part);
}

static NsrHeldPart *
last_part (const NsrHold *hold)
{
  return &g_array_index (hold->parts, NsrHeldPart, hold->parts->len - 1);
}

static gboolean
append_copy (NsrHold *hold, const guint8 *data, gsize frames, GError **error)
{
  const gsize size = frames * hold->frame_size;
  guint8 *copy = hold->spare;

  if (size > hold->spare_size) {
    const gsize room = size < SHARED_SIZE / 8 ? SHARED_SIZE : size;

    copy = nsr_try_alloc (room, "audio held until its peak is known", error);
    if (!copy)
      return FALSE;
    hold->spare_size = room;
    append_part (hold, copy, 0, g_bytes_new_take (copy, room));
  } else if (!last_part (hold)->data ||
             last_part (hold)->data + last_part (hold)->frames * hold->frame_size != copy) {
    append_part (hold, copy, 0, NULL);
  }
  memcpy (copy, data, size);
  last_part (hold)->frames += frames;
  hold->spare = copy + size;
  hold->spare_size -= size;
  return TRUE;
}

gboolean
nsr_hold_add (NsrHold *hold, const guint8 *data, guint64 frames, GBytes *owner, GError **error)
{
  if (data && !owner)
    return append_copy (hold, data, frames, error);
  if (!data && hold->parts->len > 0 && !last_part (hold)->data)
    last_part (hold)->frames += frames;
  else
    append_part (hold, data, frames, owner ? g_bytes_ref (owner) : NULL);
  return TRUE;
}
