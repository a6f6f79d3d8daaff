/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cut list as MLT XML, with the tracks and properties that make Shotcut show a timeline. */
#include <libavutil/rational.h>

#include "cli/console.h"
#include "cut-list.h"
#include "fail.h"

#define FRAMES "%" G_GINT64_FORMAT

static void
print_profile (const CutList *list)
{
  const MediaVideo *video = &list->report.video;
  const gint width = list->has_picture ? video->width : 1920;
  const gint height = list->has_picture ? video->height : 1080;
  const AVRational pixel = video->aspect_n > 0 && video->aspect_d > 0
                               ? av_make_q (video->aspect_n, video->aspect_d)
                               : av_make_q (1, 1);
  const AVRational display = av_mul_q (pixel, av_make_q (width, height));
  console_print (list->job,
                 "  <profile description=\"automatic\" width=\"%d\" height=\"%d\" progressive=\"1\""
                 " sample_aspect_num=\"%d\" sample_aspect_den=\"%d\" display_aspect_num=\"%d\""
                 " display_aspect_den=\"%d\" frame_rate_num=\"%d\" frame_rate_den=\"%d\""
                 " colorspace=\"%d\"/>",
                 width, height, pixel.num, pixel.den, display.num, display.den, video->rate_n,
                 video->rate_d, height < 720 ? 601 : 709);
}

static void
print_property (const CutList *list, const gchar *name, const gchar *text)
{
  g_autofree gchar *escaped = g_markup_escape_text (text, -1);
  console_print (list->job, "    <property name=\"%s\">%s</property>", name, escaped);
}

static void
print_number (const CutList *list, const gchar *name, gint64 number)
{
  g_autofree gchar *text = g_strdup_printf (FRAMES, number);
  print_property (list, name, text);
}

static void
print_source (const CutList *list, const gchar *path)
{
  const MediaReport *report = &list->report;
  const gint64 length = MAX (g_array_index (list->clips, Clip, list->clips->len - 1).end,
                             (gint64) gst_util_uint64_scale (
                                 MAX (report->duration, report->video.start) - report->video.start,
                                 report->video.rate_n, report->video.rate_d * GST_SECOND));
  console_print (list->job, "  <producer id=\"source\" in=\"0\" out=\"" FRAMES "\">", length - 1);
  print_number (list, "length", length);
  print_property (list, "mlt_service", "avformat");
  print_property (list, "resource", path);
  print_number (list, "audio_index", report->stream);
  print_number (list, "video_index", list->has_picture ? report->video.stream : -1);
  console_print (list->job, "  </producer>");
}

static void
print_background (const CutList *list, gint64 length)
{
  console_print (list->job, "  <producer id=\"black\" in=\"0\" out=\"" FRAMES "\">", length - 1);
  print_number (list, "length", length);
  print_property (list, "mlt_service", "color");
  print_property (list, "resource", "black");
  console_print (list->job,
                 "  </producer>\n"
                 "  <playlist id=\"background\">\n"
                 "    <entry producer=\"black\" in=\"0\" out=\"" FRAMES "\"/>\n"
                 "  </playlist>",
                 length - 1);
}

/* Returns their length. */
static gint64
print_clips (const CutList *list)
{
  gint64 length = 0;
  console_print (list->job, "  <playlist id=\"clips\">");
  print_number (list, list->has_picture ? "shotcut:video" : "shotcut:audio", 1);
  print_property (list, "shotcut:name", list->has_picture ? "V1" : "A1");
  for (guint i = 0; i < list->clips->len; i++) {
    const Clip *clip = &g_array_index (list->clips, Clip, i);
    console_print (list->job,
                   "    <entry producer=\"source\" in=\"" FRAMES "\" out=\"" FRAMES "\"/>",
                   clip->first, clip->end - 1);
    length += clip->end - clip->first;
  }
  console_print (list->job, "  </playlist>");
  return length;
}

gboolean
mlt_print (const CutList *list, GError **error)
{
  /* Absolute, since the list can be saved anywhere. A .. after a link must stay as it is. */
  const gchar *input = list->job->input;
  g_autofree gchar *here = g_get_current_dir ();
  g_autofree gchar *path = g_build_filename (g_path_is_absolute (input) ? "" : here, input, NULL);
  g_autofree gchar *shown = printable (path);
  if (!g_str_equal (path, shown))
    return fail (error, "XML cannot hold a path that is not UTF-8 or has control characters");

  console_print (list->job, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<mlt LC_NUMERIC=\"C\">");
  print_profile (list);
  print_source (list, path);
  const gint64 length = print_clips (list);
  print_background (list, length);
  console_print (list->job, "  <tractor id=\"timeline\" in=\"0\" out=\"" FRAMES "\">", length - 1);
  print_number (list, "shotcut", 1);
  console_print (list->job, "    <track producer=\"background\"/>\n"
                            "    <track producer=\"clips\"/>\n"
                            "  </tractor>\n"
                            "</mlt>");
  return TRUE;
}
