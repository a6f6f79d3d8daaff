/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "options.h"

#include <math.h>
#include <nsr/nsr.h>
#include <stdio.h>

#include "commands.h"
#include "fail.h"
#include "property-options.h"
#include "typed-time.h"

#define CUTTING_COMMANDS (COMMAND_TRIM | COMMAND_SQUASH | COMMAND_SPLIT)
/* The highest that equipment uses. A mistyped rate beyond it could fill a disk. */
#define HIGHEST_RATE 768000

static const gchar *const list_formats[] = {"table",  "jsonl", "csv", "audacity",
                                            "ffmpeg", "mlt",   "edl", NULL};
static const gchar *const picture_formats[] = {"png", "svg", NULL};

static const Command commands[] = {
    {"list", COMMAND_LIST, list_formats, run_list},
    {"trim", COMMAND_TRIM, media_formats, run_cut},
    {"squash", COMMAND_SQUASH, media_formats, run_cut},
    {"split", COMMAND_SPLIT, media_formats, run_cut},
    {"plot", COMMAND_PLOT, picture_formats, run_plot},
};

static const gchar summary[] =
    "Finds the regions of sound in audio and video files. An INPUT is a file, a folder,\n"
    "or - for standard input.\n\n"
    "Commands:\n"
    "  list     Print the regions, or a cut list for a video editor\n"
    "  trim     Remove the silence at both ends\n"
    "  squash   Remove the pauses too, with a 5 ms fade at each cut\n"
    "  split    Write each region to its own file: OUT-000.wav onward\n"
    "  plot     Draw the waveform, the level, the threshold and the regions\n\n"
    "Examples:\n"
    "  gst-nsr list talk.mp4\n"
    "  gst-nsr trim take.wav -o trimmed.wav\n"
    "  gst-nsr squash lecture.mp3 -o short.mp3 --min-silence=1\n"
    "  gst-nsr split meeting.flac -o pieces/ --min-region=5 --max-region=30\n"
    "  gst-nsr trim corpus -o out --rate=16000 --manifest=out.jsonl\n"
    "  gst-nsr list talk.mp4 --format=edl >talk.edl\n"
    "  gst-nsr plot talk.wav -o talk.png --from=1 --to=3";

static const gchar description[] =
    "Audio is written as wav, flac, opus, mp3, m4a, ogg or aiff, and pictures as png or svg.\n"
    "Lists are a table, jsonl, csv or audacity; cut lists are ffmpeg, mlt or edl.\n"
    "A TIME is in seconds, or has a unit: 0.5, 500ms, 2min, 1:30. See also gst-nsr(1).";

static gboolean
take_count (const gchar *option, const gchar *text, gpointer data, GError **error)
{
  Options *options = data;
  gint *field = g_str_equal (option, "--jobs")    ? &options->jobs
                : g_str_equal (option, "--track") ? &options->track
                                                  : &options->channels;
  gint64 count;
  if (!g_ascii_string_to_signed (text, 10, 1, G_MAXINT, &count, NULL))
    return fail (error, "%s takes a whole number, at least 1, not '%s'", option, text);
  *field = count;
  return TRUE;
}

/* Nobody means a rate or a bitrate under 1000, so 16 and 128 are thousands too. */
static gboolean
take_thousands (const gchar *option, const gchar *text, gpointer data, GError **error)
{
  static const gchar *const rate_units[] = {"", "k", "hz", "khz", NULL};
  static const gchar *const bitrate_units[] = {"", "k", "kbps", "kbit/s", NULL};
  Options *options = data;
  const gboolean is_rate = g_str_equal (option, "--rate");
  gchar *rest;
  gdouble number = g_ascii_strtod (text, &rest);
  g_autofree gchar *unit = g_strchug (g_ascii_strdown (rest, -1));
  if (*unit == 'k' || (!*unit && number < 1000))
    number *= 1000;
  if (!g_strv_contains (is_rate ? rate_units : bitrate_units, unit) ||
      !(number >= 1 && number <= G_MAXINT))
    return fail (error, "%s takes a number such as %s, not '%s'", option,
                 is_rate ? "16000 or 44.1k" : "128k", text);
  if (is_rate && number > HIGHEST_RATE)
    return fail (error, "%s takes at most %d, not '%s'", option, HIGHEST_RATE, text);
  *(is_rate ? &options->rate : &options->bitrate) = lround (number);
  return TRUE;
}

static gboolean
take_time (const gchar *option, const gchar *text, gpointer data, GError **error)
{
  Options *options = data;
  return parse_time (text, g_str_equal (option, "--from") ? &options->from : &options->to) ||
         fail (error, "%s takes a time such as 90, 1.5min or 1:30, not '%s'", option, text);
}

static gboolean
take_format (const gchar *option, const gchar *text, gpointer data, GError **error)
{
  Options *options = data;
  g_free (options->format);
  options->format = g_ascii_strdown (text + (*text == '.'), -1);
  return TRUE;
}

static gboolean
take_shard (const gchar *option, const gchar *text, gpointer data, GError **error)
{
  Options *options = data;
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);
  gint64 shard, shards;
  if (g_strv_length (parts) != 2 ||
      !g_ascii_string_to_signed (parts[1], 10, 1, G_MAXINT, &shards, NULL) ||
      !g_ascii_string_to_signed (parts[0], 10, 1, shards, &shard, NULL))
    return fail (error, "%s takes K/N with K from 1 to N, such as 2/8, not '%s'", option, text);
  options->shard = shard;
  options->shards = shards;
  return TRUE;
}

/* GOption ignores a switch's value, so that --force=false would turn it on. */
static gboolean
check_switches (gchar **argv, GError **error)
{
  for (gchar **arg = argv; *arg && !g_str_equal (*arg, "--"); arg++) {
    const gchar *value = strchr (*arg, '=');
    if (!g_str_has_prefix (*arg, "--") || !value || g_str_equal (value, "=true"))
      continue;
    g_autofree gchar *name = g_strndup (*arg + 2, value - *arg - 2);
    if (g_str_equal (name, "force") || g_str_equal (name, "skip-existing") ||
        property_is_switch (name))
      return fail (error, "--%s is a switch, and takes no value", name);
  }
  return TRUE;
}

static gboolean
choose_command (Options *options, gchar **words, GError **error)
{
  for (gsize i = 0; words && i < G_N_ELEMENTS (commands); i++) {
    if (g_str_equal (words[0], commands[i].name)) {
      options->command = &commands[i];
      options->inputs = g_strdupv (words + 1);
      return TRUE;
    }
  }
  return fail (error, "the command must be list, trim, squash, split or plot");
}

static gboolean
check_use (const Options *options, GError **error)
{
  const struct {
    const gchar *name;
    gboolean given;
    guint commands;
  } uses[] = {
      {"-o: it prints to standard output", options->output != NULL, ~COMMAND_LIST},
      {"--manifest", options->manifest != NULL, ~COMMAND_LIST},
      {"--skip-existing", options->skip_existing, ~COMMAND_LIST},
      {"--bitrate", options->bitrate != 0, CUTTING_COMMANDS},
      {"--rate", options->rate != 0, CUTTING_COMMANDS},
      {"--channels", options->channels != 0, CUTTING_COMMANDS},
      {"--from: it is for plot", options->from != 0, COMMAND_PLOT},
      {"--to: it is for plot", GST_CLOCK_TIME_IS_VALID (options->to), COMMAND_PLOT},
  };
  for (gsize i = 0; i < G_N_ELEMENTS (uses); i++) {
    if (uses[i].given && !(uses[i].commands & options->command->id))
      return fail (error, "%s takes no %s", options->command->name, uses[i].name);
  }
  return TRUE;
}

static gboolean
check_values (const Options *options, GError **error)
{
  const Command *command = options->command;
  if (!options->inputs[0] && !options->files_from)
    return fail (error, "%s needs a FILE, a folder, or - for standard input", command->name);
  if (command->id != COMMAND_LIST && !(options->output && *options->output))
    return fail (error, "%s needs -o OUT", command->name);
  if (g_strcmp0 (options->output, "-") == 0)
    return fail (error, "-o needs a file or a folder; %s cannot write to standard output",
                 command->name);
  if (options->from >= options->to)
    return fail (error, "--to must be later than --from");
  if (!options_detect_speech (options) &&
      (gst_structure_has_field (options->settings, "model") ||
       gst_structure_has_field (options->settings, "speech-threshold")))
    return fail (error, "--model and --speech-threshold need --detector=speech");
  if (options_detect_speech (options) && gst_structure_has_field (options->settings, "threshold"))
    return fail (error, "--detector=speech takes --speech-threshold, and not --threshold");
  if (options->manifest && (!*options->manifest || g_str_equal (options->manifest, "-")))
    return fail (error, "--manifest needs the name of a file");
  if (options->format && !g_strv_contains (command->formats, options->format)) {
    g_autofree gchar *formats = g_strjoinv ("|", (gchar **) command->formats);
    return fail (error, "--format takes %s for %s, not '%s'", formats, command->name,
                 options->format);
  }

  guint stdin_count = g_strcmp0 (options->files_from, "-") == 0;
  for (gchar **input = options->inputs; *input; input++)
    stdin_count += g_str_equal (*input, "-");
  return stdin_count <= 1 || fail (error, "standard input can be read only once");
}

gboolean
options_parse (Options *options, gint argc, gchar **argv, GError **error)
{
  g_auto (GStrv) words = NULL;
  gboolean version = FALSE;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "The file or folder to write",
       "OUT"},
      {"format", 0, 0, G_OPTION_ARG_CALLBACK, take_format,
       "The format of the list, or of the files in a folder", "FORMAT"},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &options->force,
       "Replace existing files, though never an input", NULL},
      {"track", 0, 0, G_OPTION_ARG_CALLBACK, take_count, "The audio track to read, from 1 [1]",
       "N"},
      {"bitrate", 0, 0, G_OPTION_ARG_CALLBACK, take_thousands,
       "The bitrate of lossy output, such as 128k [about the input's]", "BITS"},
      {"rate", 0, 0, G_OPTION_ARG_CALLBACK, take_thousands,
       "The sample rate to write [the input's]", "HZ"},
      {"channels", 0, 0, G_OPTION_ARG_CALLBACK, take_count,
       "The number of channels to write [the input's]", "N"},
      {"from", 0, 0, G_OPTION_ARG_CALLBACK, take_time, "Where the plot starts", "TIME"},
      {"to", 0, 0, G_OPTION_ARG_CALLBACK, take_time, "Where the plot ends", "TIME"},
      {"files-from", 0, 0, G_OPTION_ARG_FILENAME, &options->files_from,
       "Read the names of inputs from this file, one a line", "LIST"},
      {"manifest", 0, 0, G_OPTION_ARG_FILENAME, &options->manifest,
       "Write a line of JSON for each output, and each failed or silent input", "FILE"},
      {"skip-existing", 0, 0, G_OPTION_ARG_NONE, &options->skip_existing,
       "Resume: leave out the inputs that an earlier run finished", NULL},
      {"shard", 0, 0, G_OPTION_ARG_CALLBACK, take_shard,
       "Divide the inputs into N shares, and do share K, from 1", "K/N"},
      {"jobs", 0, 0, G_OPTION_ARG_CALLBACK, take_count,
       "Files to work on at once [one a processor]", "N"},
      {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words, NULL, "COMMAND INPUT..."},
      {NULL},
  };
  options->shard = options->shards = 1;
  options->to = GST_CLOCK_TIME_NONE;
  options->jobs = g_get_num_processors ();
  options->settings = gst_structure_new_empty ("settings");

  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, options, NULL);
  g_option_group_add_entries (group, entries);
  property_options_add (group);
  g_option_context_set_main_group (context, group);
  if (!check_switches (argv, error) || !g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  if (version) {
    puts ("gst-nsr " NSR_VERSION);
    exit (EXIT_SUCCESS);
  }
  return choose_command (options, words, error) && check_use (options, error) &&
         check_values (options, error);
}

gboolean
options_detect_speech (const Options *options)
{
  const GValue *detector = gst_structure_get_value (options->settings, "detector");
  return detector && g_value_get_enum (detector) == NSR_DETECTOR_SPEECH;
}

void
options_clear (Options *options)
{
  g_strfreev (options->inputs);
  g_free (options->files_from);
  g_free (options->output);
  g_free (options->format);
  g_free (options->manifest);
  gst_clear_structure (&options->settings);
}
