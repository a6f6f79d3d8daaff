/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "manifest.h"

#include "cli/json-line.h"
#include "shared-log.h"

#define LINE_START "{\"source\":"
/* JSON cannot hold a name that is not UTF-8, so a second field has its bytes. */
#define BYTES_SUFFIX "-bytes"

static void
set_text (JsonObject *line, const gchar *field, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  json_object_set_string_member (line, field, valid);
}

static void
set_name (JsonObject *line, const gchar *field, const gchar *name)
{
  set_text (line, field, name);
  if (g_utf8_validate (name, -1, NULL))
    return;
  g_autofree gchar *bytes_field = g_strconcat (field, BYTES_SUFFIX, NULL);
  g_autofree gchar *escaped = g_uri_escape_string (name, "/", FALSE);
  json_object_set_string_member (line, bytes_field, escaped);
}

static JsonObject *
start_line (const Job *job, const gchar *status)
{
  JsonObject *line = json_object_new ();
  set_name (line, "source", job->input);
  json_object_set_string_member (line, "status", status);
  return line;
}

static void
append_line (GString *lines, JsonObject *line)
{
  g_autofree gchar *json = format_json_line (line);
  g_string_append_printf (lines, "%s\n", json);
}

static gboolean
add_line (const Job *job, JsonObject *line, GError **error)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  append_line (lines, line);
  return shared_log_append (job->options->manifest, lines, error);
}

static void
set_regions (JsonObject *line, const GArray *times)
{
  JsonArray *regions = json_array_new ();
  for (guint i = 0; i < times->len; i += 2) {
    JsonArray *region = json_array_new ();
    json_array_add_double_element (region, to_seconds (g_array_index (times, GstClockTime, i)));
    json_array_add_double_element (region, to_seconds (g_array_index (times, GstClockTime, i + 1)));
    json_array_add_array_element (regions, region);
  }
  json_object_set_array_member (line, "regions", regions);
}

gboolean
manifest_add_audio (const Job *job, const MediaPiece *pieces, guint count, const GArray *regions,
                    GError **error)
{
  if (!job->options->manifest)
    return TRUE;
  const gboolean split = job->options->command->id == COMMAND_SPLIT;
  g_autoptr (GString) lines = g_string_new (NULL);
  for (const MediaPiece *piece = pieces; piece < pieces + count; piece++) {
    g_autoptr (JsonObject) line = start_line (job, "written");
    g_autofree gchar *path = job_output_path (job, piece->index);
    set_name (line, "path", path);
    json_object_set_double_member (line, "duration", (gdouble) piece->frames / piece->rate);
    json_object_set_int_member (line, "frames", piece->frames);
    json_object_set_int_member (line, "rate", piece->rate);
    json_object_set_int_member (line, "channels", piece->channels);
    json_object_set_double_member (line, "start", to_seconds (piece->start));
    json_object_set_double_member (line, "end", to_seconds (piece->end));
    if (split)
      json_object_set_int_member (line, "index", piece->index);
    if (split && job->size >= 0)
      json_object_set_int_member (line, "pieces", count);
    if (regions)
      set_regions (line, regions);
    append_line (lines, line);
  }
  return shared_log_append (job->options->manifest, lines, error);
}

gboolean
manifest_add_picture (const Job *job, GError **error)
{
  if (!job->options->manifest)
    return TRUE;
  g_autoptr (JsonObject) line = start_line (job, "written");
  set_name (line, "path", job->output);
  return add_line (job, line, error);
}

gboolean
manifest_add_failure (const Job *job, gboolean silent, const gchar *cause, GError **error)
{
  if (!job->options->manifest)
    return TRUE;
  g_autoptr (JsonObject) line = start_line (job, silent ? "silent" : "failed");
  set_text (line, "error", cause);
  return add_line (job, line, error);
}

/* NULL unless the field is there, and of this type. */
static JsonNode *
find_value (JsonObject *line, const gchar *field, GType type)
{
  JsonNode *node = json_object_get_member (line, field);
  return node && json_node_get_value_type (node) == type ? node : NULL;
}

static gchar *
get_name (JsonObject *line, const gchar *field)
{
  g_autofree gchar *bytes_field = g_strconcat (field, BYTES_SUFFIX, NULL);
  JsonNode *bytes = find_value (line, bytes_field, G_TYPE_STRING);
  if (bytes)
    return g_uri_unescape_string (json_node_get_string (bytes), NULL);
  JsonNode *text = find_value (line, field, G_TYPE_STRING);
  return text ? json_node_dup_string (text) : NULL;
}

static ManifestLine
read_fields (JsonObject *object)
{
  g_autofree gchar *status = get_name (object, "status");
  JsonNode *index = find_value (object, "index", G_TYPE_INT64);
  JsonNode *pieces = find_value (object, "pieces", G_TYPE_INT64);
  ManifestLine line = {.source = get_name (object, "source"),
                       .path = get_name (object, "path"),
                       .index = index ? json_node_get_int (index) : 0,
                       .pieces = pieces ? json_node_get_int (pieces) : !index};
  if (line.source && status)
    line.kind = g_str_equal (status, "written") && line.path ? MANIFEST_LINE_WRITTEN
                : g_str_equal (status, "silent")             ? MANIFEST_LINE_SILENT
                : g_str_equal (status, "failed")             ? MANIFEST_LINE_FAILED
                                                             : MANIFEST_LINE_FOREIGN;
  return line;
}

ManifestLine
manifest_line_parse (const gchar *text, gsize length)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  if (length == 0 || !json_parser_load_from_data (parser, text, length, NULL)) {
    const gboolean torn = strncmp (text, LINE_START, MIN (length, strlen (LINE_START))) == 0;
    return (ManifestLine){.kind = torn ? MANIFEST_LINE_TORN : MANIFEST_LINE_FOREIGN};
  }
  JsonNode *root = json_parser_get_root (parser);
  return root && JSON_NODE_HOLDS_OBJECT (root) ? read_fields (json_node_get_object (root))
                                               : (ManifestLine){.kind = MANIFEST_LINE_FOREIGN};
}

void
manifest_line_clear (ManifestLine *line)
{
  g_free (line->source);
  g_free (line->path);
}
