/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "video.h"

#include <libavutil/display.h>
#include <math.h>

static gboolean
is_on_its_side (const AVStream *stream)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData *entry =
      av_packet_side_data_get (stream->codecpar->coded_side_data,
                               stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  gconstpointer matrix = entry ? entry->data : NULL;
#else
  gconstpointer matrix = av_stream_get_side_data (stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
  return matrix && fabs (fabs (av_display_rotation_get (matrix)) - 90) < 1;
}

static const gchar *
find_timecode (const Container *container)
{
  const gchar *timecode = ffmpeg_tag (container->video->metadata, "timecode");
  for (guint i = 0; !timecode && i < container->format->nb_streams; i++)
    timecode = ffmpeg_tag (container->format->streams[i]->metadata, "timecode");
  return timecode ? timecode : ffmpeg_tag (container->format->metadata, "timecode");
}

MediaVideo
video_describe (const Container *container, GstClockTimeDiff origin)
{
  AVStream *stream = container->video;
  if (!stream)
    return (MediaVideo){0};

  const AVRational rate = av_guess_frame_rate (container->format, stream, NULL);
  AVRational aspect = av_guess_sample_aspect_ratio (container->format, stream, NULL);
  if (aspect.num <= 0)
    aspect = (AVRational){1, 1};
  const gboolean turned = is_on_its_side (stream);
  MediaVideo video = {
      .stream = stream->index,
      .rate_n = rate.num,
      .rate_d = rate.den,
      .width = turned ? stream->codecpar->height : stream->codecpar->width,
      .height = turned ? stream->codecpar->width : stream->codecpar->height,
      .aspect_n = turned ? aspect.den : aspect.num,
      .aspect_d = turned ? aspect.num : aspect.den,
  };
  if (stream->start_time != AV_NOPTS_VALUE)
    video.start =
        MAX (av_rescale_q (stream->start_time, stream->time_base, NANOSECONDS), origin) - origin;
  const GstClockTime length = container_get_stream_length (stream);
  video.end = length ? video.start + length : 0;
  const gchar *timecode = find_timecode (container);
  g_strlcpy (video.timecode, timecode ? timecode : "", sizeof video.timecode);
  return video;
}
