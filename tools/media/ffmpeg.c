/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ffmpeg.h"

static _Thread_local gchar cause[160];

static void
remember_error (void *context, int level, const char *format, va_list args)
{
  if (level <= AV_LOG_ERROR && !*cause) {
    g_vsnprintf (cause, sizeof cause, format, args);
    cause[strcspn (cause, "\n")] = '\0';
  }
}

void
ffmpeg_init (void)
{
  av_log_set_level (AV_LOG_ERROR);
  av_log_set_callback (remember_error);
}

void
ffmpeg_forget_cause (void)
{
  *cause = '\0';
}

const gchar *
ffmpeg_cause (gint code)
{
  if (!*cause)
    av_strerror (code, cause, sizeof cause);
  return cause;
}

gpointer
ffmpeg_allocated (gpointer memory)
{
  if (!memory)
    g_error ("out of memory");
  return memory;
}

void
ffmpeg_free_io (AVIOContext *io)
{
  av_free (io->buffer);
  avio_context_free (&io);
}
