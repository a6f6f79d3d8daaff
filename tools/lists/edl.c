/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cut list as a CMX 3600 edit decision list. */
#include <libavutil/timecode.h>

#include "cli/console.h"
#include "cut-list.h"
#include "fail.h"

#define MAX_TITLE 70
#define MAX_EVENTS 999

static void
append_timecode (GString *line, const AVTimecode *timecode, gint64 frame)
{
  gchar text[AV_TIMECODE_STR_SIZE];
  g_string_append_printf (line, " %s", av_timecode_make_string (timecode, text, frame));
  /* FFmpeg gives one digit at up to 10 frames a second, but the columns are fixed. */
  if (!g_ascii_isdigit (line->str[line->len - 2]))
    g_string_insert_c (line, line->len - 1, '0');
}

/* The source's timecode, and one for the timeline that counts in the same way from zero. */
static gboolean
init_timecodes (const MediaVideo *video, AVTimecode *source, AVTimecode *record, GError **error)
{
  const AVRational rate = {video->rate_n, video->rate_d};
  const gchar *start = *video->timecode ? video->timecode : "00:00:00:00";
  if (av_timecode_init_from_string (source, rate, start, NULL) < 0)
    return fail (error, "the timecode %s does not fit %d/%d frames a second", start, rate.num,
                 rate.den);
  source->flags |= AV_TIMECODE_FLAG_24HOURSMAX;
  *record = *source;
  record->start = 0;
  return TRUE;
}

/* B is the picture and the first channel, and AA the first two channels. */
static const gchar *
name_channels (const CutList *list)
{
  if (list->report.channels == 1)
    return list->has_picture ? "B" : "A";
  return list->has_picture ? "AA/V" : "AA";
}

gboolean
edl_print (const CutList *list, GError **error)
{
  AVTimecode source, record;
  if (!init_timecodes (&list->report.video, &source, &record, error))
    return FALSE;
  g_autofree gchar *base = g_path_get_basename (list->job->input);
  g_autofree gchar *name = printable (base);
  g_autofree gchar *title = g_str_to_ascii (name, "C");
  console_print (list->job, "TITLE: %.*s\nFCM: %sDROP FRAME", MAX_TITLE, title,
                 source.flags & AV_TIMECODE_FLAG_DROPFRAME ? "" : "NON-");

  g_autoptr (GString) line = g_string_new (NULL);
  gint64 position = 0;
  for (guint i = 0; i < list->clips->len; i++) {
    const Clip *clip = &g_array_index (list->clips, Clip, i);
    /* The reel AX is any source but a tape, and C is a plain cut. */
    g_string_printf (line, "%03u  %-8s %-5s %-4s    ", i + 1, "AX", name_channels (list), "C");
    append_timecode (line, &source, clip->first);
    append_timecode (line, &source, clip->end);
    append_timecode (line, &record, position);
    position += clip->end - clip->first;
    append_timecode (line, &record, position);
    console_print (list->job, "\n%s\n* FROM CLIP NAME: %s", line->str, name);
  }
  if (list->clips->len > MAX_EVENTS)
    console_note (list->job,
                  "%u events are more than the %d of CMX 3600, which some editors insist on; a "
                  "longer --min-silence gives fewer",
                  list->clips->len, MAX_EVENTS);
  return TRUE;
}
