/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <gst/audio/audio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elements.h"
#include "error.h"
#include "flac-quirks.h"
#include "wav-quirks.h"

/* Few reads, of blocks that stay in the processor's cache. */
#define READ_SIZE (256 * 1024)

/* decodebin's GstAutoplugSelectResult, which no header declares. */
enum {
  AUTOPLUG_TRY,
  AUTOPLUG_EXPOSE,
};

static const gchar *const lossless_codecs[] = {
    "audio/x-flac", "audio/x-alac",          "audio/x-wavpack",         "audio/x-ffmpeg-parsed-ape",
    "audio/x-tta",  "audio/x-mlp",           "audio/x-true-hd",         "audio/x-shorten",
    "audio/x-lpcm", "audio/x-private1-lpcm", "audio/x-private-ts-lpcm", NULL,
};

typedef struct {
  GstElement *pipeline;
  GstPad *target;
  gboolean *lossy;
  gint fd;
  gboolean native_flac;
} Decoder;

static void
decoder_free (gpointer data)
{
  Decoder *self = data;
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

static const gchar *
media_type (const GstCaps *caps)
{
  return caps && gst_caps_get_size (caps)
             ? gst_structure_get_name (gst_caps_get_structure (caps, 0))
             : "";
}

static void
on_element_added (GstElement *decodebin, GstElement *element, Decoder *self)
{
  /* decodebin discards the errors of an element that it is still trying out. One with a thread of
   * its own may fail just then, and the pipeline would wait for ever. */
  if (!GST_IS_AUDIO_DECODER (element) && !GST_IS_BIN (element)) {
    g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);
    gst_element_set_bus (element, bus);
  }

  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstWavParse"))
    wav_quirks_watch_parser (element);
  else if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstFlacDec"))
    flac_quirks_watch_decoder (element, self->native_flac);
}

/* Pictures and subtitles are left undecoded, on pads that stay unlinked. */
static gint
on_autoplug_select (GstElement *decodebin, GstPad *pad, GstCaps *caps, GstElementFactory *factory,
                    Decoder *self)
{
  /* Only a container supplies headers in the caps. */
  if (g_str_equal (media_type (caps), "audio/x-flac") &&
      !gst_structure_has_field (gst_caps_get_structure (caps, 0), "streamheader"))
    self->native_flac = TRUE;

  const GstElementFactoryListType unwanted =
      GST_ELEMENT_FACTORY_TYPE_DECODER | GST_ELEMENT_FACTORY_TYPE_PARSER |
      GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO | GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE |
      GST_ELEMENT_FACTORY_TYPE_MEDIA_SUBTITLE;
  return gst_element_factory_list_is_type (factory, unwanted) ? AUTOPLUG_EXPOSE : AUTOPLUG_TRY;
}

static gboolean
is_lossy (GstPad *decoded)
{
  g_autoptr (GstPad) origin = gst_ghost_pad_get_target (GST_GHOST_PAD (decoded));
  if (!GST_IS_AUDIO_DECODER (GST_PAD_PARENT (origin)))
    return FALSE;
  g_autoptr (GstCaps) codec =
      gst_pad_get_current_caps (GST_AUDIO_DECODER_SINK_PAD (GST_PAD_PARENT (origin)));
  return !g_strv_contains (lossless_codecs, media_type (codec));
}

static void
post_error (const Decoder *self, GError *error)
{
  gst_element_post_message (self->pipeline, gst_message_new_error (NULL, error, NULL));
}

static gboolean
target_takes (const Decoder *self, GstPad *pad)
{
  g_autoptr (GstCaps) offered = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) accepted = gst_pad_get_pad_template_caps (self->target);
  return offered && gst_caps_can_intersect (offered, accepted);
}

static gboolean
insert_converter (Decoder *self, GError **error)
{
  GstElement *converter = add_element (self->pipeline, "audioconvert", error);
  if (!converter)
    return FALSE;
  gst_util_set_object_arg (G_OBJECT (converter), "dithering", "none");
  gst_pad_link (GST_BASE_TRANSFORM_SRC_PAD (converter), self->target);
  self->target = GST_BASE_TRANSFORM_SINK_PAD (converter);
  gst_element_set_state (converter, GST_STATE_PAUSED);
  return TRUE;
}

/* Also called for each link of a chained Ogg file, once the last one's pad is gone. */
static void
on_pad_added (GstElement *decodebin, GstPad *pad, Decoder *self)
{
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
  if (!g_str_equal (media_type (caps), "audio/x-raw") || gst_pad_is_linked (self->target))
    return;

  g_autoptr (GError) error = NULL;
  *self->lossy = is_lossy (pad);
  if (target_takes (self, pad) || insert_converter (self, &error))
    gst_pad_link_full (pad, self->target, GST_PAD_LINK_CHECK_NOTHING);
  else
    post_error (self, error);
}

static void
on_no_more_pads (GstElement *decodebin, Decoder *self)
{
  if (!gst_pad_is_linked (self->target))
    GST_ELEMENT_ERROR (decodebin, CORE, MISSING_PLUGIN, (NULL), (NULL));
}

static GstElement *
add_decodebin (Decoder *self, GstElement *upstream, GError **error)
{
  GstElement *decodebin = add_element (self->pipeline, "decodebin", error);
  if (!decodebin)
    return NULL;
  g_signal_connect (decodebin, "element-added", G_CALLBACK (on_element_added), self);
  g_signal_connect (decodebin, "autoplug-select", G_CALLBACK (on_autoplug_select), self);
  g_signal_connect (decodebin, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (decodebin, "no-more-pads", G_CALLBACK (on_no_more_pads), self);
  gst_element_link_pads_full (upstream, "src", decodebin, "sink", GST_PAD_LINK_CHECK_NOTHING);
  return decodebin;
}

static void
on_wav_caps (GstPad *pad, GParamSpec *spec, Decoder *self)
{
  if (gst_pad_is_linked (pad) || !gst_pad_has_current_caps (pad))
    return;

  g_autoptr (GError) error = NULL;
  GstElement *decodebin;
  if (target_takes (self, pad))
    gst_pad_link_full (pad, self->target, GST_PAD_LINK_CHECK_NOTHING);
  else if ((decodebin = add_decodebin (self, GST_PAD_PARENT (pad), &error)))
    gst_element_set_state (decodebin, GST_STATE_PAUSED);
  else
    post_error (self, error);
}

/* Most WAV files need no decodebin, which would take longer to start than a clip does to read. */
static GstElement *
add_wavparse (Decoder *self, GstElement *upstream, GError **error)
{
  GstElement *wavparse = add_element (self->pipeline, "wavparse", error);
  if (!wavparse)
    return NULL;
  g_autoptr (GstPad) pad = gst_element_get_static_pad (wavparse, "src");
  g_signal_connect (pad, "notify::caps", G_CALLBACK (on_wav_caps), self);
  wav_quirks_watch_parser (wavparse);
  gst_element_link_pads_full (upstream, "src", wavparse, "sink", GST_PAD_LINK_CHECK_NOTHING);
  return wavparse;
}

static gboolean
open_input (Decoder *self, const gchar *input, GError **error)
{
  struct stat status;
  self->fd = g_str_equal (input, "-") ? dup (STDIN_FILENO) : open (input, O_RDONLY | O_CLOEXEC);
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return fail (error, "%s", g_strerror (errno));
  if (S_ISDIR (status.st_mode))
    return fail (error, "is a folder");
  return !S_ISREG (status.st_mode) || status.st_size > 0 || fail (error, "is empty");
}

gboolean
decoder_attach (GstElement *pipeline, const gchar *input, GstPad *target, gboolean *lossy,
                GError **error)
{
  Decoder *self = g_new0 (Decoder, 1);
  self->pipeline = pipeline;
  self->target = target;
  self->lossy = lossy;
  g_object_set_data_full (G_OBJECT (pipeline), "decoder", self, decoder_free);
  if (!open_input (self, input, error))
    return FALSE;

  gchar magic[12];
  const gboolean seekable = pread (self->fd, magic, sizeof magic, 0) == sizeof magic;
  const gboolean wav = seekable && memcmp (magic + 8, "WAVE", 4) == 0;
  const gboolean aiff = seekable && memcmp (magic, "FORM", 4) == 0;
  /* Demuxers do best when they pull from filesrc. But wavparse would then read 40 ms at a time, and
   * aiffparse may send audio before decodebin has linked it. */
  const gboolean pull = seekable && !wav && !aiff && !g_str_equal (input, "-");
  GstElement *source = add_element (pipeline, pull ? "filesrc" : "fdsrc", error);
  if (!source)
    return FALSE;
  if (pull)
    g_object_set (source, "location", input, NULL);
  else
    g_object_set (source, "fd", self->fd, "blocksize", READ_SIZE, NULL);
  *lossy = FALSE;
  return (wav ? add_wavparse (self, source, error) : add_decodebin (self, source, error)) != NULL;
}
