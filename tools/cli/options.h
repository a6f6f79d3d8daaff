/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line. */
#pragma once

#include <gst/gst.h>

typedef struct Job Job;

typedef enum {
  COMMAND_LIST = 1 << 0,
  COMMAND_TRIM = 1 << 1,
  COMMAND_SQUASH = 1 << 2,
  COMMAND_SPLIT = 1 << 3,
  COMMAND_PLOT = 1 << 4,
} CommandId;

typedef struct {
  const gchar *name;
  CommandId id;
  const gchar *const *formats; /* the default first; but for list, file name extensions */
  gboolean (*run) (const Job *job, GError **error);
} Command;

/* What the user did not give is zero, unless it says otherwise. */
typedef struct {
  const Command *command;
  gchar **inputs; /* files and folders, never NULL; "-" is standard input */
  gchar *files_from;
  gint track;
  gint shard, shards; /* 1 of 1 if not given */

  gchar *output;
  gchar *format; /* one of the command's */
  gint bitrate, rate, channels;
  GstClockTime from, to; /* GST_CLOCK_TIME_NONE for the end */
  gchar *manifest;
  gboolean force;
  gboolean skip_existing;

  gint jobs;              /* one a processor if not given */
  GstStructure *settings; /* the element's properties that were given */
} Options;

/* Exits after --help and --version. `options` starts zeroed, and needs clearing either way. */
gboolean options_parse (Options *options, gint argc, gchar **argv, GError **error);
gboolean options_detect_speech (const Options *options);
void options_clear (Options *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)
