/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "hip/feeder.h"

#include <string.h>

#include "nsr/sample.h"

/* Up to this size, copying a feed is quicker than waiting for its upload. */
#define MAX_GATHERED_SIZE (128U << 10)
#define STAGE_SIZE (4 * MAX_GATHERED_SIZE)

gboolean
nsr_feeder_init (NsrFeeder *feeder, const NsrGpu *gpu, NsrFormat format, guint channels,
                 gsize history, gsize alignment, gsize intake, GError **error)
{
  const NsrRuntime *runtime = gpu->runtime;
  const gsize frame_size = nsr_format_size (format) * channels;

  /* The history moves only from beyond where it and the next two intakes will go. */
  *feeder = (NsrFeeder){
      .capacity = 2 * (history + alignment) + 3 * intake,
      .gpu = gpu,
      .frame_size = frame_size,
      .history = history,
      .alignment = alignment,
      .intake = intake,
      .silent_byte = nsr_silent_byte (format),
      .stage_frames = STAGE_SIZE / frame_size,
  };
  return NSR_CALL (runtime, error, stream_new, &feeder->stream, NSR_STREAM_NON_BLOCKING) &&
         NSR_CALL (runtime, error, event_new, &feeder->arrived, NSR_EVENT_NO_TIMING) &&
         NSR_CALL (runtime, error, device_alloc, (gpointer *) &feeder->audio,
                   feeder->capacity * frame_size) &&
         nsr_gpu_pin (gpu, (gpointer *) &feeder->stages, 2 * STAGE_SIZE, error);
}

void
nsr_feeder_clear (NsrFeeder *feeder)
{
  const NsrRuntime *runtime;

  if (!feeder->stream)
    return;
  runtime = feeder->gpu->runtime;
  NSR_CALL (runtime, NULL, stream_sync, feeder->stream);
  NSR_RELEASE (runtime, pinned_free, &feeder->stages);
  NSR_RELEASE (runtime, device_free, &feeder->audio);
  NSR_RELEASE (runtime, event_free, &feeder->arrived);
  NSR_RELEASE (runtime, stream_free, &feeder->stream);
}

void
nsr_feeder_rewind (NsrFeeder *feeder)
{
  feeder->origin = feeder->held = feeder->pending = feeder->staged = 0;
}

static guint8 *
current_stage (const NsrFeeder *feeder)
{
  return feeder->stages + feeder->stage * STAGE_SIZE;
}

gboolean
nsr_feeder_gather (NsrFeeder *feeder, const guint8 *data, gsize frames)
{
  guint8 *end = current_stage (feeder) + feeder->staged * feeder->frame_size;
  const gsize size = frames * feeder->frame_size;

  if (frames > feeder->stage_frames - feeder->staged || size > MAX_GATHERED_SIZE)
    return FALSE;
  if (data)
    memcpy (end, data, size);
  else
    memset (end, feeder->silent_byte, size);
  feeder->staged += frames;
  feeder->held += frames;
  feeder->pending += frames;
  return TRUE;
}

/* The wait frees the other stage. Its upload began a stage ago, so it is seldom a wait. */
gboolean
nsr_feeder_send_gathered (NsrFeeder *feeder, GError **error)
{
  const NsrRuntime *runtime = feeder->gpu->runtime;
  const gsize size = feeder->staged * feeder->frame_size;

  if (size == 0)
    return TRUE;
  if (!NSR_CALL (runtime, error, stream_sync, feeder->stream) ||
      !NSR_CALL (runtime, error, upload, feeder->audio + feeder->held * feeder->frame_size - size,
                 current_stage (feeder), size, feeder->stream))
    return FALSE;
  feeder->staged = 0;
  feeder->stage = !feeder->stage;
  return TRUE;
}

gboolean
nsr_feeder_send (NsrFeeder *feeder, const guint8 *data, gsize frames, GError **error)
{
  const NsrRuntime *runtime = feeder->gpu->runtime;
  guint8 *end = feeder->audio + feeder->held * feeder->frame_size;
  const gsize size = frames * feeder->frame_size;

  if (!nsr_feeder_send_gathered (feeder, error))
    return FALSE;
  if (nsr_feeder_gather (feeder, data, frames))
    return TRUE;
  feeder->held += frames;
  feeder->pending += frames;
  if (!data)
    return NSR_CALL (runtime, error, fill, end, feeder->silent_byte, size, feeder->stream);
  feeder->borrows = TRUE;
  return NSR_CALL (runtime, error, upload, end, data, size, feeder->stream);
}

gboolean
nsr_feeder_release (NsrFeeder *feeder, GError **error)
{
  const gboolean borrows = feeder->borrows;

  feeder->borrows = FALSE;
  return !borrows || NSR_CALL (feeder->gpu->runtime, error, stream_sync, feeder->stream);
}

gboolean
nsr_feeder_hand_over (NsrFeeder *feeder, gpointer stream, GError **error)
{
  const NsrRuntime *runtime = feeder->gpu->runtime;

  feeder->pending = 0;
  return NSR_CALL (runtime, error, event_record, feeder->arrived, feeder->stream) &&
         NSR_CALL (runtime, error, stream_wait, stream, feeder->arrived, 0);
}

gboolean
nsr_feeder_make_room (NsrFeeder *feeder, gpointer stream, GError **error)
{
  gsize dropped;

  if (feeder->held + feeder->intake <= feeder->capacity)
    return TRUE;
  dropped = (feeder->held - feeder->history) / feeder->alignment * feeder->alignment;
  feeder->origin += dropped;
  feeder->held -= dropped;
  return NSR_CALL (feeder->gpu->runtime, error, copy, feeder->audio,
                   feeder->audio + dropped * feeder->frame_size, feeder->held * feeder->frame_size,
                   stream);
}
