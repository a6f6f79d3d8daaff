/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lines of --manifest. The functions that add some do nothing if there is no manifest. */
#pragma once

#include "cli/job.h"

/* `pieces` are all of the job's outputs, unless its input is a pipe. `regions` holds pairs of
 * times, or is NULL. */
gboolean manifest_add_audio (const Job *job, const MediaPiece *pieces, guint count,
                             const GArray *regions, GError **error);
gboolean manifest_add_picture (const Job *job, GError **error);
gboolean manifest_add_failure (const Job *job, gboolean silent, const gchar *cause, GError **error);

typedef enum {
  MANIFEST_LINE_FOREIGN, /* not from a manifest */
  MANIFEST_LINE_TORN,    /* blank, or cut short by a kill */
  MANIFEST_LINE_WRITTEN,
  MANIFEST_LINE_SILENT,
  MANIFEST_LINE_FAILED,
} ManifestLineKind;

/* The names are NULL where the kind has none. */
typedef struct {
  ManifestLineKind kind;
  gchar *source, *path;
  gint64 index, pieces; /* 0 of 1 but for split; `pieces` is 0 if unknown */
} ManifestLine;

/* Reads a line without its line break. */
ManifestLine manifest_line_parse (const gchar *text, gsize length);
void manifest_line_clear (ManifestLine *line);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ManifestLine, manifest_line_clear)
