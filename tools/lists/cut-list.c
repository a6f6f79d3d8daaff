/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cut-list.h"

#include <libavutil/mathematics.h>

#include "cli/console.h"
#include "fail.h"

/* Times were rounded to nanoseconds, which must not add a frame to a region that ends on one. */
#define ROUNDING_ERROR 2
/* A lossy codec pads the audio, so that it can outlast the picture by about this much. */
#define CODEC_PADDING (100 * GST_MSECOND)
/* A browser's recording states no rate, and FFmpeg then gives that of its clock, such as 1000. */
#define HIGHEST_CREDIBLE_RATE 480
#define ASSUMED_RATE 30

typedef struct {
  const gchar *name;
  gboolean (*print) (const CutList *list, GError **error);
  gboolean is_timeline; /* it names its source, and counts in frames from the picture's first */
  gint rate_without_picture;
} Format;

static const Format formats[] = {
    {"ffmpeg", filter_script_print, FALSE, 1000},
    {"mlt", mlt_print, TRUE, 25},
    {"edl", edl_print, TRUE, 25},
};

static const Format *
find_format (const Job *job)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (g_str_equal (formats[i].name, job->format))
      return &formats[i];
  }
  return NULL;
}

gboolean
cut_list_check (const GPtrArray *jobs, GError **error)
{
  const Job *job = jobs->len ? jobs->pdata[0] : NULL;
  const Format *format = job ? find_format (job) : NULL;
  if (format && jobs->len > 1)
    return fail (error, "--format=%s takes one input at a time", format->name);
  if (format && format->is_timeline && job_reads_pipe (job))
    return fail (error, "--format=%s names its input, which must be a file", format->name);
  return TRUE;
}

static void
keep_region (gpointer data, const GstStructure *region)
{
  const CutList *self = data;
  const Clip clip = {.sound_start = message_get_number (region, "start"),
                     .sound_end = message_get_number (region, "end")};
  g_array_append_val (self->clips, clip);
}

static gint64
to_frames (const MediaVideo *video, gint64 time, enum AVRounding rounding)
{
  return av_rescale_rnd (time - (gint64) video->start, video->rate_n, video->rate_d * GST_SECOND,
                         rounding);
}

/* Rounds each clip outward, and joins those that then overlap. */
static void
put_on_frames (CutList *self, gint64 lowest)
{
  const MediaVideo *video = &self->report.video;
  /* Editors refuse a clip that goes beyond its source's last frame. */
  const gint64 highest = video->end && self->report.duration <= video->end + CODEC_PADDING
                             ? to_frames (video, video->end, AV_ROUND_NEAR_INF)
                             : G_MAXINT64;
  Clip *clips = (Clip *) self->clips->data;
  guint count = 0;
  for (guint i = 0; i < self->clips->len; i++) {
    Clip clip = clips[i];
    clip.first = MAX (to_frames (video, clip.sound_start + ROUNDING_ERROR, AV_ROUND_DOWN), lowest);
    clip.end = MIN (to_frames (video, clip.sound_end - ROUNDING_ERROR, AV_ROUND_UP), highest);
    if (count > 0 && clip.first < clips[count - 1].end) {
      clips[count - 1].end = clip.end;
      clips[count - 1].sound_end = clip.sound_end;
    } else if (clip.first < clip.end) {
      clips[count++] = clip;
    }
  }
  g_array_set_size (self->clips, count);
}

gboolean
cut_list_run (const Job *job, GError **error)
{
  const Format *format = find_format (job);
  g_autoptr (GArray) clips = g_array_new (FALSE, FALSE, sizeof (Clip));
  CutList self = {.job = job, .clips = clips};
  const MediaInput input = job_input (&self.job, keep_region);
  if (!media_list (&input, &self.report, error))
    return FALSE;

  MediaVideo *video = &self.report.video;
  self.has_picture = video->rate_n > 0 && video->rate_d > 0;
  if (!self.has_picture)
    *video = (MediaVideo){.rate_n = format->rate_without_picture, .rate_d = 1};
  if (self.has_picture && video->rate_n / video->rate_d > HIGHEST_CREDIBLE_RATE) {
    console_note (job, "has no steady frame rate, so the cuts are for %d a second", ASSUMED_RATE);
    video->rate_n = ASSUMED_RATE;
    video->rate_d = 1;
  }
  if (format->is_timeline && clips->len > 0 &&
      g_array_index (clips, Clip, 0).sound_start + CODEC_PADDING < video->start)
    console_note (job, "the timeline leaves out the sound before the picture starts, at %.2f s",
                  to_seconds (video->start));
  put_on_frames (&self, format->is_timeline ? 0 : G_MININT64);
  return clips->len > 0 ? format->print (&self, error)
                        : fail (error, "no cut list printed, since it would keep nothing");
}
