/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cut list as a filter graph for ffmpeg.
 *
 * Each stream goes through one select filter, so ffmpeg's time and memory do not grow with the
 * number of cuts. Sound can be selected only in whole blocks, which are made about 1 ms long.
 *
 * The filters go by time stamps and count nothing, because ffmpeg starts them all afresh wherever
 * a stream changes its size or format. */
#include <libavutil/mathematics.h>

#include "cli/console.h"
#include "cut-list.h"

#define BLOCKS_A_SECOND 1000

#define STAMP "%" G_GINT64_FORMAT

/* Time stamps in frames or samples. The end is exclusive. */
typedef struct {
  gint64 first, end;
  gint64 removed; /* how much earlier it comes in the result */
} Range;

typedef void (*AppendCase) (GString *text, const Range *range);

static void
append_test (GString *text, const Range *range)
{
  g_string_append_printf (text, "between(pts," STAMP "," STAMP ")", range->first, range->end - 1);
}

/* The stream's end is stamped too, and must come right after the last range. */
static void
append_new_stamp (GString *text, const Range *range)
{
  g_string_append_printf (text, "min(PTS," STAMP ")-(" STAMP ")", range->end, range->removed);
}

/* A binary search, which takes ffmpeg few steps a frame and stays within its limit on nesting. */
static void
/* NOLINTNEXTLINE(misc-no-recursion) */
append_search (GString *text, const gchar *stamp, const Range *ranges, guint count,
               AppendCase append_case)
{
  if (count == 1) {
    append_case (text, ranges);
    return;
  }
  const guint half = count / 2;
  g_string_append_printf (text, "if(lt(%s," STAMP "),", stamp, ranges[half].first);
  append_search (text, stamp, ranges, half, append_case);
  g_string_append (text, ",\n");
  append_search (text, stamp, ranges + half, count - half, append_case);
  g_string_append_c (text, ')');
}

/* The filters that keep the ranges and close them up. `prefix` is "a" for sound. */
static gchar *
format_cut (const gchar *prefix, Range *ranges, guint count)
{
  gint64 kept = 0;
  for (Range *range = ranges; range < ranges + count; range++) {
    range->removed = range->first - kept;
    kept += range->end - range->first;
  }
  GString *text = g_string_new (NULL);
  g_string_append_printf (text, "%sselect='\n", prefix);
  append_search (text, "pts", ranges, count, append_test);
  g_string_append_printf (text, "\n',%ssetpts='\n", prefix);
  append_search (text, "PTS", ranges, count, append_new_stamp);
  g_string_append (text, "\n'");
  return g_string_free (text, FALSE);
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
    ranges[i] = (Range){.first = clips[i].first - origin, .end = clips[i].end - origin};
  g_autofree gchar *cut = format_cut ("", ranges, list->clips->len);

  /* The first fps makes a variable rate steady. The second states the rate, which setpts unsets. */
  const gdouble start =
      to_seconds (video->start) + (gdouble) origin * video->rate_d / video->rate_n;
  console_print (list->job, "[0:%d]setpts=PTS-(%.6f)/TB,fps=%d/%d%s,%s,fps=%d/%d;", video->stream,
                 start, video->rate_n, video->rate_d, origin < 0 ? ":start_time=0" : "", cut,
                 video->rate_n, video->rate_d);
}

static void
print_sound (const CutList *list)
{
  const MediaVideo *video = &list->report.video;
  const Clip *clips = (const Clip *) list->clips->data;
  const gint block = choose_block (list->report.rate);
  const gint64 rate = list->report.rate / block;
  const gint64 picture_start = av_rescale (video->start, rate, GST_SECOND);

  g_autofree Range *ranges = g_new (Range, list->clips->len);
  gint64 frames = 0, blocks = 0, previous_end = G_MININT64;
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
    ranges[i] = (Range){.first = first * block, .end = end * block};
  }
  g_autofree gchar *cut = format_cut ("a", ranges, list->clips->len);

  /* aresample fills missing time, and evens out the stamps. */
  console_print (list->job,
                 "[0:%d]aresample=%d:async=1:min_hard_comp=0.02,asetnsamples=n=%d:p=0,%s,"
                 "asetnsamples=p=0",
                 list->report.stream, list->report.rate, block, cut);
}

gboolean
filter_script_print (const CutList *list, GError **error)
{
  if (list->has_picture)
    print_picture (list);
  print_sound (list);
  return TRUE;
}
