/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst-nsr list */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json-line.h"
#include "cut-list.h"

typedef struct {
  const gchar *name;
  const gchar *header;
  void (*print) (gpointer data, const GstStructure *region);
} Listing;

static gdouble
region_seconds (const GstStructure *region, const gchar *name)
{
  return to_seconds (message_get_number (region, name));
}

static void
print_table_row (gpointer data, const GstStructure *region)
{
  const Job *job = *(const Job **) data;
  const gdouble start = region_seconds (region, "start"), end = region_seconds (region, "end");
  g_autofree gchar *name = printable (job->input);
  console_print (job, "%5" G_GUINT64_FORMAT " %10.3f %10.3f %10.3f  %s",
                 message_get_number (region, "index"), start, end, end - start, name);
}

static void
print_json (gpointer data, const GstStructure *region)
{
  const Job *job = *(const Job **) data;
  g_autofree gchar *name = g_utf8_make_valid (job->input, -1);
  g_autoptr (JsonObject) object = json_object_new ();
  json_object_set_string_member (object, "file", name);
  for (gint i = 0; i < gst_structure_n_fields (region); i++) {
    const gchar *field = gst_structure_nth_field_name (region, i);
    gdouble level;
    if (gst_structure_get_double (region, field, &level))
      json_object_set_double_member (object, field, level);
    else
      json_object_set_int_member (object, field, message_get_number (region, field));
  }
  g_autofree gchar *json = format_json_line (object);
  console_print (job, "%s", json);
}

static void
print_csv_row (gpointer data, const GstStructure *region)
{
  const Job *job = *(const Job **) data;
  g_autofree gchar *valid = g_utf8_make_valid (job->input, -1);
  g_autoptr (GString) name = g_string_new (valid);
  g_string_replace (name, "\"", "\"\"", 0);
  /* A spreadsheet would take such a name for a formula. With ./ it is text, and the same path. */
  if (strchr ("=+-@ \t\r\n", *valid) && !g_str_equal (valid, "-"))
    g_string_prepend (name, "./");
  console_print (job,
                 "\"%s\",%" G_GUINT64_FORMAT ",%.6f,%.6f,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT,
                 name->str, message_get_number (region, "index"), region_seconds (region, "start"),
                 region_seconds (region, "end"), message_get_number (region, "start-frame"),
                 message_get_number (region, "end-frame"));
}

static void
print_audacity_label (gpointer data, const GstStructure *region)
{
  const Job *job = *(const Job **) data;
  g_autofree gchar *base = g_path_get_basename (job->input);
  g_autofree gchar *name = printable (base);
  console_print (job, "%.6f\t%.6f\t%s %" G_GUINT64_FORMAT, region_seconds (region, "start"),
                 region_seconds (region, "end"), name, message_get_number (region, "index"));
}

static const Listing listings[] = {
    {"table", "index      start        end     length  file", print_table_row},
    {"jsonl", NULL, print_json},
    {"csv", "file,index,start,end,start-frame,end-frame", print_csv_row},
    {"audacity", NULL, print_audacity_label},
};

gboolean
run_list (const Job *job, GError **error)
{
  for (const Listing *listing = listings; listing < listings + G_N_ELEMENTS (listings); listing++) {
    if (!g_str_equal (listing->name, job->format))
      continue;
    if (job->index == 0 && listing->header)
      console_print (job, "%s", listing->header);
    const MediaInput input = job_input (&job, listing->print);
    MediaReport report;
    return media_list (&input, &report, error);
  }
  return cut_list_run (job, error);
}
