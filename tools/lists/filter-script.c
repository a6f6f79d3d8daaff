/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cut list as a filter graph for ffmpeg.
 *
 * Each stream goes through one select filter, so ffmpeg's time and memory do not grow with the
 * number of cuts. Sound can be selected only in whole blocks, which are made about 1 ms long. */
#include <libavutil/mathematics.h>

#include "cli/console.h"
#include "cut-list.h"

#define BLOCKS_A_SECOND 1000

/* Frames or blocks, numbered as the select filters count them. */
typedef struct {
  gint64 first, last;
} Range;

/* A binary search, which takes ffmpeg few steps a frame and stays within its limit on nesting. */
static void
append_search (GString *text, const Range *ranges, guint count) /* NOLINT(misc-no-recursion) */
{
  if (count == 1) {
    g_string_append_printf (text, "between(n,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT ")",
                            ranges->first, ranges->last);
    return;
  }
  const guint half = count / 2;
  g_string_append_printf (text, "if(lt(n,%" G_GINT64_FORMAT "),", ranges[half].first);
  append_search (text, ranges, half);
  g_string_append (text, ",\n");
  append_search (text, ranges + half, count - half);
  g_string_append_c (text, ')');
}

/* A divisor of the rate, so that at most frame rates a frame is whole blocks. */
static gint
choose_block (gint rate)
{
  gint block = MAX (rate / BLOCKS_A_SECOND, 1);
  while (rate % block != 0)
    block--;
  return block;
}

static void
print_picture (const CutList *list)
{
  const MediaVideo *video = &list->report.video;
  const Clip *clips = (const Clip *) list->clips->data;
  /* Where sound starts before the picture, the first frame is repeated. */
  const gint64 origin = MIN (clips[0].first, 0);
  g_autofree Range *ranges = g_new (Range, list->clips->len);
  for (guint i = 0; i < list->clips->len; i++)
    ranges[i] = (Range){clips[i].first - origin, clips[i].end - 1 - origin};
  g_autoptr (GString) search = g_string_new (NULL);
  append_search (search, ranges, list->clips->len);

  /* The first fps makes a variable rate steady. The second states the rate, which setpts unsets. */
  const gdouble start =
      to_seconds (video->start) + (gdouble) origin * video->rate_d / video->rate_n;
  console_print (list->job,
                 "[0:%d]setpts=PTS-(%.6f)/TB,fps=%d/%d:start_time=0,select='\n%s\n',setpts=N,"
                 "fps=%d/%d;",
                 video->stream, start, video->rate_n, video->rate_d, search->str, video->rate_n,
                 video->rate_d);
}

static void
print_sound (const CutList *list)
{
  const MediaVideo *video = &list->report.video;
  const Clip *clips = (const Clip *) list->clips->data;
  const gint block = choose_block (list->report.rate);
  const gint64 rate = list->report.rate / block;
  const gint64 picture_start = av_rescale (video->start, rate, GST_SECOND);
  const gint64 origin =
      MIN (picture_start + av_rescale (clips[0].first, rate * video->rate_d, video->rate_n), 0);

  g_autofree Range *ranges = g_new (Range, list->clips->len);
  gint64 frames = 0, blocks = 0, previous_end = origin;
  for (guint i = 0; i < list->clips->len; i++) {
    const Clip *clip = &clips[i];
    gint64 first = picture_start + av_rescale (clip->first, rate * video->rate_d, video->rate_n);
    first = MIN (first, av_rescale_rnd (clip->sound_start + 1, rate, GST_SECOND, AV_ROUND_DOWN));
    first = MAX (first, previous_end);
    /* Each end makes up for all rounding so far, as long as that takes nothing from the region. */
    frames += clip->end - clip->first;
    gint64 end = first + av_rescale (frames, rate * video->rate_d, video->rate_n) - blocks;
    end = MAX (end, av_rescale_rnd (clip->sound_end - 1, rate, GST_SECOND, AV_ROUND_UP));
    previous_end = end = MAX (end, first);
    blocks += end - first;
    ranges[i] = (Range){first - origin, end - 1 - origin};
  }
  g_autoptr (GString) search = g_string_new (NULL);
  append_search (search, ranges, list->clips->len);

  /* aresample fills missing time, so that a block's number tells its time. */
  console_print (list->job,
                 "[0:%d]aresample=%d:async=1:min_hard_comp=0.02:first_pts=%" G_GINT64_FORMAT
                 ",asetnsamples=n=%d:p=0,aselect='\n%s\n',asetpts=N/SR/TB,asetnsamples=p=0",
                 list->report.stream, list->report.rate, origin * block, block, search->str);
}

gboolean
filter_script_print (const CutList *list, GError **error)
{
  if (list->has_picture)
    print_picture (list);
  print_sound (list);
  return TRUE;
}
