/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Media files on their way through the element: FFmpeg's libraries read and write them.
 *
 * Each call does one input from start to end, and several threads may call at once. Callbacks run
 * on the caller's thread. Times are nanoseconds on the timeline that a player shows. Errors and
 * notes are worded to follow the input's name. */
#pragma once

#include <gst/gst.h>

#include "output-set.h"

#define MEDIA_ERROR (media_error_quark ())
GQuark media_error_quark (void);

/* Failures that a caller may treat specially. Others have another domain. */
typedef enum {
  MEDIA_ERROR_NOT_AUDIO, /* in no known format, or without an audio track; nothing was decoded */
  MEDIA_ERROR_SILENT,    /* it has no region, so nothing was written */
} MediaError;

typedef struct {
  const gchar *path;            /* "-" is standard input */
  guint track;                  /* among the audio tracks, from 1; 0 for the first */
  const GstStructure *settings; /* the element's properties that the user gave */
  guint threads;                /* processors that this input may use */

  /* Each may be NULL. */
  void (*region) (gpointer data, const GstStructure *message); /* an nsr-region message */
  void (*note) (gpointer data, const gchar *text);             /* the track used, damage, advice */
  /* A few times a second. `done` runs from 0 to 1 over all passes, or is negative if unknown. */
  void (*progress) (gpointer data, GstClockTime position, gdouble done);
  gpointer data;
} MediaInput;

/* A guint64 field of one of the element's messages. */
guint64 message_get_number (const GstStructure *message, const gchar *field);

/* The picture beside the audio. All zero if there is none; cover art does not count. */
typedef struct {
  gint stream; /* its index among all of the file's streams */
  gint rate_n, rate_d;
  gint width, height;      /* as shown, after any rotation */
  gint aspect_n, aspect_d; /* of a pixel */
  gchar timecode[32];      /* of the first frame, as 01:00:00:00 or 01:00:00;00; or empty */
  GstClockTime start;      /* of the first frame */
  GstClockTime end;        /* of the last frame; 0 if unknown */
} MediaVideo;

/* The fields down to `video` are set before the first region, and the others at the end. */
typedef struct {
  gint stream; /* the audio's index among all of the file's streams */
  guint track; /* and among its audio tracks, from 1 */
  gint rate, channels;
  MediaVideo video;

  GstClockTime duration; /* where the audio ends */
  GstClockTime sound;    /* the length of all regions; for trim, with the pauses between them */
  guint64 regions;
} MediaReport;

/* Call once, after gst_init(), before any other. */
void media_init (void);

/* For files that nobody named: FALSE if the other calls would fail with MEDIA_ERROR_NOT_AUDIO, or
 * would have to search or guess, as in an archive that holds audio. */
gboolean media_is_audio (const gchar *path);

/* Finds the regions. */
gboolean media_list (const MediaInput *input, MediaReport *report, GError **error);

typedef enum {
  MEDIA_CUT_TRIM,
  MEDIA_CUT_SQUASH,
  MEDIA_CUT_SPLIT,
} MediaCut;

/* A file that has been written and is in its place. */
typedef struct {
  const gchar *path;
  guint index; /* from 0 */
  guint64 frames;
  gint rate, channels;
  GstClockTime start, end; /* in the input: its first region's start, and its last one's end */
} MediaPiece;

typedef struct {
  MediaCut cut;
  const gchar *format; /* one of media_formats */
  gint bitrate;        /* bits a second; 0 for about the source's */
  gint rate, channels; /* 0 for the source's */

  OutputSet *files;
  /* Pieces of a pipe are put in place and told one by one; those of a file, all at the end. */
  void (*written) (gpointer data, const MediaPiece *piece);
  gpointer data;
} MediaOutput;

/* The formats that can be written, as file name extensions, "wav" first. Ends in NULL. */
extern const gchar *const media_formats[];

/* Writes the regions. A failure leaves no file, but for the finished pieces of a pipe. */
gboolean media_cut (const MediaInput *input, const MediaOutput *output, MediaReport *report,
                    GError **error);
