/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "options.h"

#include <stdio.h>

#include "commands.h"
#include "error.h"
#include "settings.h"

static const gchar *const list_formats[] = {"table", "jsonl", "csv", "audacity", NULL};
static const gchar *const audio_formats[] = {"wav", "flac", "opus", NULL};
static const gchar *const picture_formats[] = {"png", "svg", NULL};

static const Command commands[] = {
    {"list", "pass", list_formats, FALSE, run_list},
    {"trim", "trim", audio_formats, TRUE, run_shorten},
    {"squash", "squash", audio_formats, TRUE, run_shorten},
    {"split", "split", audio_formats, TRUE, run_split},
    {"plot", "pass", picture_formats, TRUE, run_plot},
};

static const gchar summary[] =
    "Finds the regions of sound in audio and video files; - is standard input.\n\n"
    "Commands:\n"
    "  list     Print the regions, as a table, jsonl, csv or audacity labels\n"
    "  trim     Remove the silence at both ends, into wav, flac or opus\n"
    "  squash   Remove all silence outside the regions, into the same\n"
    "  split    Write each region to its own file: OUT-000.wav onward\n"
    "  plot     Draw waveform, level, threshold and regions, into png or svg";

/* GOption ignores a switch's value, so that --force=false would turn it on. */
static gboolean
check_switches (gchar **argv, GError **error)
{
  for (gchar **arg = argv; *arg && !g_str_equal (*arg, "--"); arg++) {
    if ((g_str_has_prefix (*arg, "--auto-threshold=") || g_str_has_prefix (*arg, "--force=")) &&
        !g_str_has_suffix (*arg, "=true"))
      return fail (error, "%s is a switch: leave it out to keep it off", *arg);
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
check (const Options *options, GError **error)
{
  const Command *command = options->command;
  if (!options->inputs[0])
    return fail (error, "%s needs a FILE, or - for standard input", command->name);
  if (command->writes_files && !(options->output && *options->output))
    return fail (error, "%s needs -o OUT", command->name);
  if (!command->writes_files && options->output)
    return fail (error, "%s prints to standard output, and takes no -o", command->name);
  if (options->jobs < 1)
    return fail (error, "--jobs must be at least 1");
  if (options->format && !g_strv_contains (command->formats, options->format)) {
    g_autofree gchar *formats = g_strjoinv ("|", (gchar **) command->formats);
    return fail (error, "--format takes %s for %s, not '%s'", formats, command->name,
                 options->format);
  }

  guint stdin_count = 0;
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
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
       "The file to write; with several inputs, a folder", "OUT"},
      {"format", 0, 0, G_OPTION_ARG_STRING, &options->format,
       "The format of the list, or of the files in a folder", "FORMAT"},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &options->force,
       "Replace existing files, though never an input", NULL},
      {"jobs", 0, 0, G_OPTION_ARG_INT, &options->jobs, "Files to work on at once [one a processor]",
       "N"},
      {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words, NULL, "COMMAND FILE..."},
      {NULL},
  };
  options->jobs = g_get_num_processors ();
  options->settings = gst_structure_new_empty ("settings");

  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_option_context_set_summary (context, summary);
  g_option_context_set_description (
      context, "A TIME is in seconds, or has a unit: 0.5, 500ms, 2min. See also gst-nsr(1).");
  g_option_context_set_main_group (context, settings_option_group (options->settings));
  g_option_context_add_main_entries (context, entries, NULL);
  if (!check_switches (argv, error) || !g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  if (version) {
    puts ("gst-nsr " NSR_VERSION);
    exit (EXIT_SUCCESS);
  }
  return choose_command (options, words, error) && check (options, error);
}

void
options_clear (Options *options)
{
  g_strfreev (options->inputs);
  g_free (options->output);
  g_free (options->format);
  gst_clear_structure (&options->settings);
}
