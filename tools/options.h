/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line. */
#pragma once

#include <gst/gst.h>

typedef struct Job Job;

typedef struct {
  const gchar *name;
  const gchar *action;         /* the element's */
  const gchar *const *formats; /* the default first */
  gboolean writes_files;       /* then the formats are file name extensions */
  gboolean (*run) (Job *job, GError **error);
} Command;

typedef struct {
  const Command *command;
  gchar **inputs; /* at least one; "-" is standard input */
  gchar *output;
  gchar *format; /* one of the command's, or NULL */
  gboolean force;
  gint jobs;
  GstStructure *settings; /* properties of the element */
} Options;

/* Exits after --help and --version. `options` starts zeroed, and needs clearing either way. */
gboolean options_parse (Options *options, gint argc, gchar **argv, GError **error);
void options_clear (Options *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)
